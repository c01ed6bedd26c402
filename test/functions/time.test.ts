import { gives, refuses } from "./tables.js";

gives([
  ['formatdate("EEE, DD MMM YYYY HH:mm aa ZZZ", "2028-02-29T00:05:00-03:30")', '"Tue, 29 Feb 2028 12:05 am -0330"'],
  ["formatdate(\"'at' h 'o''clock' Z\", \"2028-02-29T17:00:00+00:00\")", '"at 17 o\'clock Z"'],
  ['timeadd("2028-02-28T23:00:00+02:00", "1.5h30s")', '"2028-02-29T00:30:30+02:00"'],
  ['timeadd("2028-01-01T00:00:00Z", "-1ms")', '"2027-12-31T23:59:59Z"'],
  ['timecmp("2028-01-01T01:00:00+01:00", "2028-01-01T00:00:00.5Z")', "-1"],
]);

refuses([
  ['formatdate("YYY", "2028-01-01T00:00:00Z")', '"YYY"'],
  ['formatdate("YYYY", "2027-02-29T00:00:00Z")', "RFC 3339"],
  ['timeadd("2028-01-01T00:00:00Z", "1d")', "not a duration"],
  ['timeadd("2028-01-01T00:00:00Z", "3000000h")', "292 years"],
]);
