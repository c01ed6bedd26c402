// A folder imports only from folders listed before it. Folders that share a row are strangers.
const layers = [
  ["diagnostics"],
  ["values"],
  ["hcl"],
  ["functions"],
  ["config"],
  ["providers"],
  ["lifecycle"],
  ["state"],
  ["evaluate"],
  ["plan"],
  ["apply"],
  ["install"],
  ["project"],
  ["stacks", "pulumi"],
  ["report"],
  ["cli"],
];

const direction = layers.flatMap((row, index) =>
  row.map((folder) => ({
    name: `${folder}-imports-downward`,
    severity: "error",
    from: { path: `^src/${folder}/` },
    to: { path: "^src/", pathNot: `^src/(${[folder, ...layers.slice(0, index).flat()].join("|")})/` },
  })),
);

module.exports = {
  forbidden: [
    ...direction,
    {
      name: "lifecycle-knows-no-syntax",
      severity: "error",
      from: { path: "^src/lifecycle/" },
      to: { path: "^src/(hcl|functions|config)/" },
    },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
