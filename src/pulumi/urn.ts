/** From `urn:pulumi:STACK::PROJECT::PARENT$TOKEN::NAME`. Only the name can hold "::". */
export function parseUrn(urn: string): { token: string; name: string } {
  const [, , types = "", ...name] = urn.split("::");
  return { token: types.slice(types.lastIndexOf("$") + 1), name: name.join("::") };
}
