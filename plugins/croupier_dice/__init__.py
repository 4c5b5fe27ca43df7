"""The dice games that ship with Croupier.

Each subpackage is an ordinary plugin, with the same entry point and API as a third party's.
"""
