"""The agents' stores: where they are, what they hold, and how a conversation is resumed.

registry                 the list of agents and the places of their stores: start here
reader, scan, reading    what an agent's module provides, and what it is given to discover and to read with
files, content, times    JSON, message blocks and times, as nearly every store has them
bulk                     keeps huge strings out of memory
transcript               a whole conversation as events, for the views
shared/                  what only some readers have in common

Every other module is one agent's reader, and is named after it.
"""
