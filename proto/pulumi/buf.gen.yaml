version: v2
clean: true
inputs:
  - directory: proto/pulumi
plugins:
  - local: protoc-gen-es
    out: src/pulumi/generated
    opt: [target=ts, import_extension=js]
