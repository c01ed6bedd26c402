import { expect, test } from "vitest";
import { describeWith } from "../support/tools.js";
import { Player } from "./player.js";
import { PAGES, samplesIn, unrun } from "./samples.js";

async function play(page: string, text?: string): Promise<void> {
  const samples = samplesIn(page, text);
  expect(unrun(samples)).toEqual([]);
  const player = new Player(page);
  for (const sample of samples) await player.play(sample);
  expect(player.typeErrors()).toEqual([]);
}

describeWith(["providers"], "every sample runs", () => {
  test.each(PAGES)("%s", (page) => play(page), 300_000);
});

test.each([
  ["no language", "~~~\nls\n~~~"],
  ["a language that nothing runs", "~~~bash\nls\n~~~"],
  ["a misspelt word", "~~~sh exits=1\nls\n~~~"],
  ["a file that nothing follows", "~~~hcl file=main.tf\n~~~"],
  ["a test that does not take it", "~~~sh test=test/hcl/parse.test.ts\nls\n~~~"],
  ["a command that fails", "- In a list:\n  ~~~sh\n  false | true\n  ~~~"],
  ["output that was not printed", "~~~sh\necho one two\n~~~\n~~~text output\ntwo ... one\n~~~"],
])("a page fails for %s", async (_name, text) => {
  await expect(play("page.md", text)).rejects.toThrow();
});
