version: v2
clean: true
inputs:
  - directory: proto
plugins:
  - local: protoc-gen-es
    out: src/providers/plugin/generated
    opt: [target=ts, import_extension=js]
