import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type ArchiveFormat, MODULE_PACKAGE, unpackArchive } from "../../src/install/archive.js";
import { Folder } from "../support/cli.js";
import { type Member, tar, tgz, zip } from "./archives.js";

function unpack(format: ArchiveFormat, bytes: Buffer) {
  const folder = new Folder({ "deep/archive": bytes });
  const options = { ...MODULE_PACKAGE, mostEntries: 5, name: "it", signal: new AbortController().signal };
  return {
    folder,
    done: unpackArchive(format, join(folder.path, "deep/archive"), join(folder.path, "deep/out"), options),
  };
}

const FORMATS = [
  ["zip", zip],
  ["tar", tgz],
] as const;

test.each(FORMATS)("%s keeps names, inner links and the executable bit", async (format, pack) => {
  const entries = [
    { name: "b/link", link: "../é a/run" },
    { name: "é a/run", text: "x".repeat(70_000), mode: 0o4777 },
  ];
  const { folder, done } = unpack(format, pack(entries));
  await done;
  expect(folder.read("deep/out/b/link")).toHaveLength(70_000);
  expect(statSync(join(folder.path, "deep/out/é a/run")).mode & 0o7122).toBe(0o100);
});

const HOSTILE: [string, Member[], RegExp][] = [
  ["a parent path", [{ name: "a/../../escaped" }], /leads out|invalid relative path/],
  ["backslashes", [{ name: "..\\escaped" }], /leads out|invalid relative path/],
  ["a link to the parent", [{ name: "up", link: ".." }, { name: "up/escaped" }], /leads out/],
  ["an absolute link", [{ name: "root", link: "/" }], /leads out/],
  [
    "links that lead out together",
    [
      { name: "a", link: "." },
      { name: "b", link: "a/.." },
    ],
    /leads out/,
  ],
  ["a write through links", [{ name: "a", link: "." }, { name: "b", link: "a/.." }, { name: "b/escaped" }], /EEXIST/],
  ["a huge file", [{ name: "a", size: 2 ** 31 }], /more than 1024 MiB/],
  ["too many entries", [..."abcdef"].map((name) => ({ name })), /more than 5 entries/],
];

test.each(
  FORMATS.flatMap(([format, pack]) =>
    HOSTILE.map(([name, entries, message]) => [format, name, pack(entries), message] as const),
  ),
)("%s with %s is refused", async (format, _name, bytes, message) => {
  const { folder, done } = unpack(format, bytes);
  await expect(done).rejects.toThrow(message);
  expect(readdirSync(join(folder.path, "deep"))).toEqual(["archive", "out"]);
});

const LONG = [{ name: "a", text: "x".repeat(5000) }];

test.each<[string, ArchiveFormat, Buffer]>([
  ["a zip that understates a size", "zip", zip([{ ...LONG[0], size: 10 }])],
  ["a cut zip", "zip", zip(LONG).subarray(0, 40)],
  ["a cut tar", "tar", tar(LONG).subarray(0, 2000)],
  ["a cut gzip", "tar", tgz(LONG).subarray(0, 50)],
  ["a web page", "tar", Buffer.from("<html>".repeat(200))],
  ["an empty file", "tar", Buffer.alloc(0)],
  ["what is not xz", "xz", Buffer.from("text")],
  ["a hard link that leads out", "tar", tar([{ name: "a", link: "../archive", type: "Link" }])],
  ["a pipe", "tar", tar([{ name: "a", type: "FIFO" }])],
])("refuses %s", async (_name, format, bytes) => {
  await expect(unpack(format, bytes).done).rejects.toThrow(/Cannot unpack archive/);
});

test("a hard link reads as its target", async () => {
  const { folder, done } = unpack(
    "tar",
    tar([
      { name: "a/x", text: "same" },
      { name: "b/y", link: "a/x", type: "Link" },
    ]),
  );
  await done;
  expect(folder.read("deep/out/b/y")).toBe("same");
});
