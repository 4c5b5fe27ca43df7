from pathlib import Path

import grpc_tools
import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from grpc_tools import protoc

from croupier.errors import InputError
from croupier.scaffold.protos import gather_protos


def compiled(folder, name):
    includes = [f"-I{folder}", f"-I{grpc_tools.__path__[0]}/_proto"]
    assert protoc.main(["protoc", *includes, "--include_imports", "-oset", name]) == 0
    return Path("set").read_bytes()


@pytest.fixture
def rewritten(write):
    def rewritten(view_files):
        for name, text in gather_protos(view_files, lambda package: "").items():
            write(f"out/{name}", text)
        return compiled("out", FileDescriptorSet.FromString(view_files).file[-1].name)

    return rewritten


def test_a_strangers_files_compile_to_the_descriptors_that_they_came_from(rewritten, auction):
    original = compiled(auction.parent, "acme/match/v2/auction_house.proto")
    assert FileDescriptorSet.FromString(rewritten(original)) == FileDescriptorSet.FromString(
        original
    )


def test_an_edition_with_no_package_becomes_proto2(rewritten, write):
    write("in/view.proto", 'edition = "2023"; message V { int32 a = 1; repeated V b = 2; }')
    rewritten(compiled("in", "view.proto"))
    assert Path("out/view.proto").read_text() == (
        'syntax = "proto2";\n\nmessage V {\n  optional int32 a = 1;\n  repeated .V b = 2;\n}\n'
    )


@pytest.mark.parametrize("name", ["../up.proto", "/root.proto", 'a".proto', "bot.toml"])
def test_a_file_name_cannot_leave_the_folder_or_become_code(name):
    files = FileDescriptorSet(file=[{"name": name}]).SerializeToString()
    with pytest.raises(InputError, match="give it a name like"):
        gather_protos(files, lambda package: "")
