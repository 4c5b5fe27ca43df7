"""The parts of the bot protocol that the .proto files do not define."""
