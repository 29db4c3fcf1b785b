"""The state machine: what is where, and what each queue is entitled to. No I/O."""

from capledger.core.app import App, Ask, Container
from capledger.core.cluster import Cluster
from capledger.core.facts import Facts
from capledger.core.node import Node
from capledger.core.queue import Queue

__all__ = ["App", "Ask", "Cluster", "Container", "Facts", "Node", "Queue"]
