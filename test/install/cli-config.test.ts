import { expect, test } from "vitest";
import { loadCliConfig } from "../../src/install/cli-config.js";
import { Folder } from "../support/cli.js";

function load(files: Record<string, string | Uint8Array>, environment: Record<string, string> = {}) {
  const { path } = new Folder(files);
  return { path, config: loadCliConfig({ HOME: path, ...environment }, path) };
}

test("reads every setting, as saved on Windows too", () => {
  const text = `\uFEFF# comment
    disable_checkpoint = true // unknown here, and harmless
    plugin_cache_dir = "\${HOME}/café $NAME"
    credentials "Example.Test:443" { token = "a#b" }
    host "example.test" { services = { "modules.v1" = "https://example.test/m/", "login.v1" = { client = "x" } } }
    registry_protocols { retry_count = 4 }
    provider_installation {
      dev_overrides { "Acme/thing" = "/dev/build" }
      /* first */ filesystem_mirror { path = "mirror", include = ["a/*",] }
      direct { download_retry_count = 0 }
    }`;
  const { path, config } = load({ ".terraformrc": text.replaceAll("\n", "\r\n") }, { NAME: "cache" });
  expect(config).toMatchObject({
    pluginCache: `${path}/café cache`,
    tokens: new Map([["example.test", "a#b"]]),
    services: new Map([["example.test", new Map([["modules.v1", "https://example.test/m/"]])]]),
    devOverrides: new Map([["acme/thing", "/dev/build"]]),
    methods: [
      { kind: "filesystem_mirror", path: `${path}/mirror`, include: ["a/*"] },
      { kind: "direct", retries: 0 },
    ],
    registryRetries: 4,
  });
});

const token = (value: string) => `credentials "my-host.test" { token = "${value}" }`;
const LOGIN = { ".terraform.d/credentials.tfrc.json": '{"credentials": {"my-host.test": {"token": "login"}}}' };

test.each([
  [".tofurc before .terraformrc", { ".tofurc": token("tofu"), ".terraformrc": token("terraform") }, {}, "tofu"],
  ["what login saved", LOGIN, {}, "login"],
  ["only the named file", { ...LOGIN, "my.tfrc": token("named") }, { TF_CLI_CONFIG_FILE: "my.tfrc" }, "named"],
  ["the environment first", LOGIN, { TF_TOKEN_my__host_test: "variable" }, "variable"],
])("takes %s", (_name, files, environment, expected) => {
  expect(load(files, environment).config.tokens.get("my-host.test")).toBe(expected);
});

test("warns of a named file that is missing", () => {
  expect(load({}, { TF_CLI_CONFIG_FILE: "gone" }).config.diagnostics).toMatchObject([{ severity: "warning" }]);
});

test.each([
  ['credentials "a" {\n token = "hush\n}', /line 2: Expected a value/],
  ['plugin_cache_dir = "C:\\Users"', /backslash/],
  ["provider_installation {\n filesystem_miror {} }", /line 2: .*Did you mean "filesystem_mirror"/],
  ['provider_installation { network_mirror { url = "http://hush@a.test/" } }', /https/],
  ['provider_installation { direct { include = ["aws"] } }', /namespace\/type/],
  ["provider_installation {}\nprovider_installation {}", /Only one/],
  ["provider_installation {", /Expected a name/],
  [`a = ${"[".repeat(10_000)}`, /nested more than/],
  [Buffer.from("a = 1", "utf16le"), /UTF-16/],
])("refuses bad file %# without quoting it", (text, message) => {
  expect(() => load({ ".tofurc": text })).toThrow(message);
  expect(() => load({ ".tofurc": text })).not.toThrow(/hush/);
});
