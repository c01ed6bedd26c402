version: v2
clean: true
inputs:
  - directory: proto
    exclude_paths: [proto/pulumi]
plugins:
  - local: protoc-gen-es
    out: src/providers/plugin/generated
    opt: [target=ts, import_extension=js]
