"""A third party's game with a typed view, whose .proto files Croupier cannot find."""

import tempfile
from pathlib import Path

import grpc_tools
from google.protobuf import descriptor_pb2, message_factory
from grpc_tools import protoc

from croupier import Action, Choice, Game, Result, Roll, hookimpl

with tempfile.TemporaryDirectory() as folder:
    made = Path(folder, "files")
    includes = [f"-I{Path(__file__).parent}", f"-I{grpc_tools.__path__[0]}/_proto"]
    arguments = ["--include_imports", f"-o{made}", "acme/match/v2/auction_house.proto"]
    assert protoc.main(["protoc", *includes, *arguments]) == 0
    files = descriptor_pb2.FileDescriptorSet.FromString(made.read_bytes()).file
_AUCTION = message_factory.GetMessages(files)["acme.match.v2.Auction"].DESCRIPTOR
View = message_factory.GetMessageClass(_AUCTION.nested_types_by_name["HUDView"])


class Auction(Game):
    """Each seat bids for five lots, and scores for each bid that is the lot's worth."""

    id = "auction"

    def actions(self):
        return [Action("pass", "now"), *(Action("bid", coins) for coins in range(1, 7))]

    def start(self):
        self.points, self.lots, self.worth = [0, 0], 0, 0
        return Roll(0, 1, self.offer)

    def offer(self, faces):
        [self.worth] = faces
        return Choice(self.lots % 2, self.actions(), self.sell)

    def sell(self, action):
        self.points[self.lots % 2] += action.args == (self.worth,)
        self.lots += 1
        if self.lots == 10:
            return Result.by_score(self.points)
        return Roll(self.lots % 2, 1, self.offer)

    def view(self, seat):
        return View(lot={"true_worth": self.worth}, purses={"mine": {"coins": 7}}, house="acme")


@hookimpl
def register_games():
    return [Auction]
