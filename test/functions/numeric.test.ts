import { gives, refuses } from "./tables.js";

gives([
  ["abs(-0.75)", "0.75"],
  ["ceil(-7.2)", "-7"],
  ["floor(-7.2)", "-8"],
  ["ceil(1e30 + 0.5)", "1000000000000000000000000000001"],
  ["log(125, 5)", "3.0000000000000004"],
  ["pow(1.1, 50)", "117.39085287969571"],
  ["pow(10, -5)", "0.00001"],
  ["pow(2, 70)", "1180591620717411300000"],
  ['max(-1, "4", 2.5)', "4"],
  ["min(1e40, 1e40 + 1)", "10000000000000000000000000000000000000000"],
  ["signum(-9)", "-1"],
  ['sum(["0.25", 2])', "2.25"],
  ["sum([1, unknown.number])", "unknown number"],
  ['parseint("-zZ", 62)', "-2231"],
  ['parseint("FFFFFFFFFFFFFFFFFFFF", 16)', "1208925819614629174706175"],
  ["range(3)", "list[0, 1, 2]"],
  ["range(2, -1)", "list[2, 1, 0]"],
  ["range(1, 2, 0.5)", "list[1, 1.5]"],
  ["range(1, 1, 0)", "list[]"],
]);

refuses([
  ["log(-2, 2)", "not a number"],
  ["signum(2.5)", "whole number"],
  ["sum([])", "empty list"],
  ['sum([1, "x"])', "element 1"],
  ['parseint("12", 2)', "base 2"],
  ["range(2000)", "at most 1024"],
  ["range(0, 3, -1)", "toward the limit"],
]);
