import {
  create,
  type DescMessage,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { DYNAMIC, type Type } from "../../values/type.js";
import { nullValue, type Value } from "../../values/value.js";
import type { DeferrableReply, Provider, RemoteObject, ResourceCall } from "../provider.js";
import type { Handler } from "./answer.js";
import * as pb from "./generated/plugin_pb.js";
import { DescriptionSchema, ListingSchema } from "./generated/schema_pb.js";
import { type Method, methodPath } from "./methods.js";
import { encodeFunctions, encodeSchema } from "./schema-encode.js";
import { deferralToWire, diagnosticsToWire, pathToWire, valueFromWire, valueToWire } from "./wire.js";

type Route = readonly [path: string, handler: Handler];

/** The calls that a defined provider answers, by path. It has no private bytes or identities to pass on. */
export function handlersFor(provider: Provider): Map<string, Handler> {
  return new Map([...providerRoutes(provider), ...managedRoutes(provider), ...dataRoutes(provider)]);
}

function providerRoutes(provider: Provider): Route[] {
  const { schema } = provider;
  return [
    route("schema", pb.EmptySchema, DescriptionSchema, async () => encodeSchema(schema)),
    route("identitySchemas", pb.EmptySchema, ListingSchema, async () => ({})),
    route("functions", pb.EmptySchema, ListingSchema, async () => ({ entries: encodeFunctions(schema) })),
    route("validateProvider", pb.ValidateProviderRequestSchema, pb.ValidateProviderResponseSchema, async ({ config }) =>
      status(await provider.validateProviderConfig(valueFromWire(config, schema.config.type))),
    ),
    route("configure", pb.ConfigureRequestSchema, pb.DiagnosticsResponseSchema, async ({ config, capabilities }) => {
      const options = { allowDeferral: capabilities?.deferralAllowed };
      return status(await provider.configure(valueFromWire(config, schema.config.type), options));
    }),
    route("call", pb.CallRequestSchema, pb.CallResponseSchema, async (request) => {
      const signature = schema.functions.get(request.name);
      const args = request.arguments.map((each, at) => valueFromWire(each, signature?.parameters[at]?.type ?? DYNAMIC));
      const { result, error } = await provider.callFunction(request.name, args);
      if (result && signature) return { result: valueToWire(result, signature.returns) };
      return { error: { text: error?.message, argument: error?.argument } };
    }),
    route("stop", pb.EmptySchema, pb.EmptySchema, async () => {
      await provider.stop();
      return {};
    }),
  ];
}

function managedRoutes(provider: Provider): Route[] {
  const typeOf = ({ typeName }: { typeName: string }): Type => objectType(provider, "managed", typeName);
  return [
    validation(provider, "managed"),
    route("upgradeState", pb.UpgradeRequestSchema, pb.StateResponseSchema, async (request) => {
      const stored = { schemaVersion: request.version, attributes: request.raw?.json ?? "" };
      const reply = await provider.upgradeState(request.typeName, stored);
      return { state: state(reply.value, typeOf(request)), ...status(reply) };
    }),
    route("read", pb.ReadRequestSchema, pb.ReadResponseSchema, async (request) => {
      const reply = await provider.read(callOf(request), { value: valueFromWire(request.state, typeOf(request)) });
      return { state: state(reply.object?.value, typeOf(request)), ...status(reply) };
    }),
    route("plan", pb.PlanRequestSchema, pb.PlanResponseSchema, async (request) => {
      const type = typeOf(request);
      const reply = await provider.plan(callOf(request), {
        prior: existing(request.prior, type),
        proposed: valueFromWire(request.proposed, type),
        config: valueFromWire(request.config, type),
        priorPrivate: undefined,
      });
      const requiresReplace = reply.requiresReplace?.map(pathToWire);
      return { state: state(reply.planned?.value, type), requiresReplace, ...status(reply) };
    }),
    route("apply", pb.ApplyRequestSchema, pb.ApplyResponseSchema, async (request) => {
      const type = typeOf(request);
      const reply = await provider.apply(callOf(request), {
        prior: existing(request.prior, type),
        planned: { value: valueFromWire(request.planned, type) },
        config: valueFromWire(request.config, type),
      });
      return { state: state(reply.object?.value, type), ...status(reply) };
    }),
    route("import", pb.ImportRequestSchema, pb.ImportResponseSchema, async (request) => {
      const { typeName, id } = request;
      const reply = await provider.import(callOf(request), { id });
      const imported = reply.objects.map(({ value }) => ({ typeName, state: state(value, typeOf(request)) }));
      return { imported, ...status(reply) };
    }),
  ];
}

function dataRoutes(provider: Provider): Route[] {
  return [
    validation(provider, "data"),
    route("readData", pb.ReadDataRequestSchema, pb.StateResponseSchema, async (request) => {
      const type = objectType(provider, "data", request.typeName);
      const config = valueFromWire(request.config, type);
      const reply = await provider.readData(callOf(request), config);
      return { state: state(reply.value ?? config, type), ...status(reply) };
    }),
  ];
}

function validation(provider: Provider, mode: "managed" | "data"): Route {
  const method = mode === "managed" ? "validateManaged" : "validateData";
  return route(method, pb.ConfigRequestSchema, pb.DiagnosticsResponseSchema, async ({ typeName, config }) =>
    status(
      await provider.validateResource(mode, typeName, valueFromWire(config, objectType(provider, mode, typeName))),
    ),
  );
}

function route<In extends DescMessage, Out extends DescMessage>(
  method: Method,
  input: In,
  output: Out,
  handle: (request: MessageShape<In>) => Promise<NoInfer<MessageInitShape<Out>>>,
): Route {
  return [
    methodPath(method, 6),
    async (bytes) => toBinary(output, create(output, await handle(fromBinary(input, bytes)))),
  ];
}

function objectType(provider: Provider, mode: "managed" | "data", name: string): Type {
  const schema = provider.schema[mode].get(name);
  if (!schema) throw new Error(`this provider has no type named ${name}`);
  return schema.block.type;
}

function callOf(request: { typeName: string; capabilities?: pb.ClientCapabilities | undefined }): ResourceCall {
  return { name: request.typeName, allowDeferral: request.capabilities?.deferralAllowed };
}

function existing(wire: pb.DynamicValue | undefined, type: Type): RemoteObject | null {
  const value = valueFromWire(wire, type);
  return value.kind === "null" ? null : { value };
}

function state(value: Value | undefined, type: Type): { msgpack: Uint8Array } {
  return valueToWire(value ?? nullValue(type), type);
}

function status(reply: DeferrableReply): {
  diagnostics: ReturnType<typeof diagnosticsToWire>;
  deferred: ReturnType<typeof deferralToWire>;
} {
  return { diagnostics: diagnosticsToWire(reply.diagnostics), deferred: deferralToWire(reply.deferred) };
}
