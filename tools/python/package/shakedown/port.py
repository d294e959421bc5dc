"""The Rust ports that the built-in suites test.

| Suite | Port |
| --- | --- |
| `camera` | `Shake` |
| `field` | `FieldWorld` |
| `cocos` | `Action`, `Node`, `Manager` |
"""

from ._native import Action, ActionId, FieldWorld, Manager, Node, Shake

__all__ = ["Action", "ActionId", "FieldWorld", "Manager", "Node", "Shake"]
