import { expect, test } from "vitest";
import { count, duration, parseArguments, repeated, single, toggle, unsupported } from "../../src/cli/flags.js";
import { COMMANDS } from "../../src/cli/registry.js";
import { projectFlags } from "../../src/cli/shared-flags.js";

const FLAGS = {
  lock: toggle("", true),
  out: single("FILE", ""),
  var: repeated("NAME=VALUE", ""),
  timeout: duration(""),
  parallelism: count(""),
  invoke: unsupported("No."),
  "no-color": toggle(""),
};

test.each([
  [["-lock=false"], { lock: false }, []],
  [["--lock=F"], { lock: false }, []],
  [["-lock", "false"], { lock: true }, ["false"]],
  [["-out", "-odd"], { out: "-odd" }, []],
  [["-out="], { out: undefined }, []],
  [["-var", "a=b=c", "-var=d=\ne"], { var: ["a=b=c", "d=\ne"] }, []],
  [["-timeout=1m30.5s"], { timeout: 90_500 }, []],
  [["-invoke=false"], {}, []],
  [["plan", "-lock=false", "-no-color"], { lock: true, "no-color": true }, ["plan", "-lock=false"]],
  [["--", "-out"], { out: undefined }, ["-out"]],
  [["-"], {}, ["-"]],
])("reads %j", (words, flags, operands) => {
  expect(parseArguments(FLAGS, words)).toMatchObject({ flags, operands });
});

test("a command may take flags after its operands", () => {
  expect(parseArguments(FLAGS, ["a", "-out", "b", "c", "--", "-lock"], true)).toMatchObject({
    flags: { out: "b" },
    operands: ["a", "c", "-lock"],
  });
});

test.each([
  ["-lok", 'Did you mean "-lock"?'],
  ["-constructor", "Unknown flag -constructor"],
  ["-lock=maybe", "Expected true or false"],
  ["-out", "needs a value"],
  ["-timeout=30", "a duration such as"],
  ["-parallelism=0", "above zero"],
  ["-invoke=action.a.b", "does not support the flag -invoke"],
])("refuses %s", (word, message) => {
  expect(() => parseArguments(FLAGS, [word])).toThrow(message);
});

test.each(COMMANDS.filter(({ load }) => load))("$name opens no state file unless it is given one", async ({ load }) => {
  const { flags } = (await load()).command;
  const { state, backup, "state-out": out } = projectFlags(flags, parseArguments(flags, []));
  expect([state, backup, out]).toEqual([undefined, undefined, undefined]);
});
