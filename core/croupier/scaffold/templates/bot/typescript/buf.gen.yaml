version: v2
plugins:
  - local: protoc-gen-es
    out: build/proto
    opt: [target=js+dts, import_extension=js]
