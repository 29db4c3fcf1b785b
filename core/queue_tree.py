"""The tree that queues form."""

from collections.abc import Iterator

from capledger.core.java_order import hash_order, string_code
from capledger.core.queue import Queue
from capledger.core.settings import Settings
from capledger.events import (
    ROOT,
    UNKNOWN,
    ImpossibleEventError,
    QueueCreated,
    QueueEntitled,
    QueuePath,
)


class QueueTree:
    def __init__(self, by_path: dict[QueuePath, Queue]) -> None:
        self.by_path = by_path

    def __getitem__(self, path: QueuePath) -> Queue:
        if (queue := self.by_path.get(path)) is None:
            raise ImpossibleEventError(f"there is no queue {path}; queues go by their full path")
        return queue

    def leaf(self, path: QueuePath) -> Queue:
        if not (queue := self[path]).leaf:
            raise ImpossibleEventError(f"{path} is a parent queue; apps belong to leaves")
        return queue

    def walk(self, top: QueuePath = ROOT) -> Iterator[Queue]:
        """Parents before their children."""
        yield self[top]
        for child in self.by_path[top].children:
            yield from self.walk(child)

    def recalculated_from(self, parent: QueuePath, settings: Settings) -> QueuePath:
        """When `parent` gains a child. In non-legacy mode it is given its share anew too."""
        return parent if settings.is_legacy else self[parent].parent or parent

    def configure(self, settings: Settings) -> None:
        """Auto-created queues stay as long as their parent does."""
        tree = {
            path: Queue(path, leaf, children=children) for path, leaf, children in settings.tree()
        }
        for old in self.walk():
            parent = tree.get(old.parent)
            if old.auto_created and old.path not in tree and parent and not parent.leaf:
                tree[old.path] = Queue(old.path, old.leaf, True, entitled=old.entitled)
                parent.children.append(old.path)
                _give_templates(tree[old.path], settings)
            if (new := tree.get(old.path)) and new.leaf == old.leaf:
                new.am_limits, new.template_shares = old.am_limits, old.template_shares
            if old.apps:
                if old.path not in tree or not tree[old.path].leaf:
                    raise ImpossibleEventError(f"{old.path} has apps, so it must stay a leaf queue")
                tree[old.path].apps = old.apps
        for path, queue in tree.items():
            queue.visited = self.by_path[path].visited if path in self.by_path else []
        self.by_path = tree
        self.reorder(settings)

    def reorder(self, settings: Settings) -> None:
        """A reload passes the children that a parent already had through a hash table."""
        for queue in self.by_path.values():
            if not queue.visited or settings.manages_leaves(queue.path):
                queue.visited = list(queue.children)
                continue
            known = dict.fromkeys([*queue.visited, *hash_order(queue.children, string_code)])
            kept = set(queue.children)
            queue.visited = [child for child in hash_order(known, string_code) if child in kept]

    def create(self, created: QueueCreated, settings: Settings) -> None:
        queue = Queue(created.queue, created.leaf, True, entitled=dict(created.entitled))
        if queue.path in self.by_path:
            raise ImpossibleEventError(f"queue {queue.path} exists already")
        Settings.check_depth(queue.path)
        parent = self[queue.parent or queue.path]
        if parent.leaf:
            raise ImpossibleEventError(f"{parent.path} is a leaf, and can have no children")
        _give_templates(queue, settings)
        parent.children.append(queue.path)
        parent.visited.append(queue.path)
        self.by_path[queue.path] = queue

    def entitle(self, entitled: QueueEntitled) -> None:
        queue = self._auto_created(entitled.queue)
        queue.entitled.pop(entitled.partition, None)
        if entitled.entitled is not None:
            queue.entitled[entitled.partition] = entitled.entitled

    def remove(self, path: QueuePath) -> None:
        queue = self._auto_created(path)
        if queue.apps or queue.children:
            raise ImpossibleEventError(f"{path} has apps or children, and cannot be removed")
        self.by_path[queue.parent].children.remove(path)
        self.by_path[queue.parent].visited.remove(path)
        del self.by_path[path]

    def _auto_created(self, path: QueuePath) -> Queue:
        if not self[path].auto_created:
            raise ImpossibleEventError(f"{path} is configured; only queues_configured changes it")
        return self.by_path[path]


def _give_templates(queue: Queue, settings: Settings) -> None:
    is_real = not queue.path.endswith(UNKNOWN)
    if is_real and not (settings.partial or settings.manages_leaves(queue.parent)):
        settings.apply_templates(queue.path, leaf=queue.leaf)
