import { gives, refuses } from "./tables.js";

gives([
  ['base64encode("ü?")', '"w7w/"'],
  ['base64decode("w7w/\\n")', '"ü?"'],
  ['base64gzip("hello hello hello hello world")', '"H4sIAAAAAAAA/8pIzcnJV8Aky/OLclIAAAAA//8BAAD//zNlNDQdAAAA"'],
  [
    'md5(base64gzip(join("\\n", [for i in range(1000) : "line ${i} of ${md5(i % 300)} ${sha512(i)}"])))',
    '"8e23698f6910a358ee748fcf8335150e"',
  ],
  ['md5(base64gzip(format("%0100000d", 1)))', '"1bd6e51f7ce5ea3e8991f062f01af3ce"'],
  ['base64gunzip(base64gzip("ünï"))', '"ünï"'],
  ['textencodebase64("ü", "UTF-16")', '"/v8A/A=="'],
  ['textencodebase64("Ж", "KOI8-R")', '"9g=="'],
  ['textdecodebase64("/A==", "latin1")', '"ü"'],
  ['urlencode("a b/(ü)~")', '"a+b%2F%28%C3%BC%29~"'],
  ['urldecode("a+%C3%BC")', '"a ü"'],
  [
    'jsonencode({ b = 1e25, a = ["<", null] })',
    '"{\\"a\\":[\\"\\\\u003c\\",null],\\"b\\":10000000000000000000000000}"',
  ],
  [
    'jsondecode("{\\"n\\": 123456789012345678901.5, \\"__proto__\\": []}")',
    "{__proto__: [], n: 123456789012345678901.5}",
  ],
  ['csvdecode("z,a\\r\\n\\"1,\\"\\"\\",\\r\\n\\r\\n")', 'list[{a: "", z: "1,\\""}]'],
  [
    'yamlencode({ list = [{ a = 1, b = [] }, [true]], text = "x\\n y\\n" })',
    '"\\"list\\":\\n- \\"a\\": 1\\n  \\"b\\": []\\n- - true\\n\\"text\\": |\\n  x\\n   y\\n"',
  ],
  ["yamlencode(1.5)", '"1.5\\n...\\n"'],
  ['yamlencode({ "a\\nb" = " c\\n\\n" })', '"? |-\\n  a\\n  b\\n: |2+\\n   c\\n\\n"'],
  [
    'yamlencode([format("%078d and  more", 0)])',
    '"- \\"000000000000000000000000000000000000000000000000000000000000000000000000000000\\n  and  more\\"\\n"',
  ],
  ['yamlencode("\\t😀")', '"\\"\\\\t\\\\U0001F600\\"\\n"'],
  [
    "yamldecode(\"[on, 'on', 0o10, 010, 1_0, ~, 2030-1-2, !!str 1, !!int 0b11]\")",
    '[true, "on", 8, 10, "1_0", null, "2030-01-02T00:00:00Z", "1", 3]',
  ],
  ['yamldecode("base: &b {x: 1}\\nuse:\\n  <<: *b\\n  y: 2")', "{base: {x: 1}, use: {true: 2, x: 1}}"],
  ['yamldecode("a: |\\n  no final break")', '{a: "no final break"}'],
  ['yamldecode("ports: [\\n80,\\n443\\n]\\nnote: \\"two\\nlines\\"")', '{note: "two lines", ports: [80, 443]}'],
  ['sha1("ü")', '"94a759fd37735430753c7b6b80684306d80ea16e"'],
  ['sha256("ü")', '"607474ca475a9724d7360aba71a56d5df77e61350e3f724cfa1f46e857e2d85f"'],
  ['base64sha512("") == base64sha512("")', "true"],
  ['uuidv5("oid", "1.3")', '"7c3f19ce-da43-52bf-99db-9f3349f15d5e"'],
  ['uuidv5("{00000000-1111-2222-3333-444444444444}", "ü")', '"88e3ba4e-a414-5f5c-b9c1-8c4632d6565b"'],
  ['substr(bcrypt("secret", 4), 0, 7)', '"$2a$04$"'],
]);

refuses([
  ['base64decode("w7w")', "not valid Base64"],
  ['base64decode("/w==")', "not valid UTF-8"],
  ['base64gunzip("AAAA")', "not valid gzip"],
  ['textencodebase64("ü", "US-ASCII")', "cannot represent"],
  ['textdecodebase64("AA==", "UTF-16BE")', "not valid utf-16be"],
  ['textencodebase64("a", "klingon")', "IANA name"],
  ['jsondecode("{\\n  \\"a\\": }")', "line 2, column 8"],
  ['csvdecode("a,b\\n1,2\\n3")', "line 3"],
  ['yamldecode("a: 1\\nb: [2")', "line 2"],
  ['yamldecode("a: !Sub x")', "!Sub"],
  ['yamldecode("a\\n---\\nb")', "only one document"],
  ['yamldecode("&a [*a]")', "anchor"],
  [
    'yamldecode(join("\\n", concat(["k0: &k0 x"], [for i in range(40) : "k${i + 1}: &k${i + 1} [*k${i}, *k${i}]"])))',
    "limit",
  ],
  ['uuidv5("nope", "a")', "namespace"],
  ['bcrypt(format("%080d", 0))', "72 bytes"],
]);
