"""The async forms of space.messages, .sessions, .events, .entities, .facts and .documents."""

from collections.abc import AsyncIterator

from graphmem.api.aio.executors import AsyncWrapper, make_async
from graphmem.api.memory.documents import Documents
from graphmem.api.memory.entities import Entities
from graphmem.api.memory.events import Events
from graphmem.api.memory.facts import Facts
from graphmem.api.memory.messages import Messages
from graphmem.api.memory.sessions import Sessions


class AsyncMessages(AsyncWrapper[Messages]):
    list = make_async("read", Messages.list)
    replace = make_async("write", Messages.replace)
    delete = make_async("write", Messages.delete)
    restore = make_async("write", Messages.restore)
    erase_speaker = make_async("job", Messages.erase_speaker)


class AsyncSessions(AsyncWrapper[Sessions]):
    list = make_async("read", Sessions.list)
    add_agents = make_async("job", Sessions.add_agents)
    remove_agents = make_async("job", Sessions.remove_agents)
    rewind = make_async("write", Sessions.rewind)
    delete = make_async("job", Sessions.delete)

    def export(self, session: str, *, timeout: float | None = None) -> AsyncIterator[str]:
        """The async form of `Sessions.export`."""
        return self._executors.iterate("read", self.blocking.export(session, timeout=timeout))


class AsyncEvents(AsyncWrapper[Events]):
    list = make_async("read", Events.list)
    show = make_async("read", Events.show)
    record = make_async("write", Events.record)
    record_many = make_async("write", Events.record_many)
    edit = make_async("write", Events.edit)
    relate = make_async("write", Events.relate)
    unrelate = make_async("write", Events.unrelate)
    archive = make_async("write", Events.archive)
    restore = make_async("write", Events.restore)
    delete = make_async("write", Events.delete)


class AsyncEntities(AsyncWrapper[Entities]):
    list = make_async("read", Entities.list)
    find = make_async("read", Entities.find)
    search = make_async("read", Entities.search)
    show = make_async("read", Entities.show)
    alias = make_async("write", Entities.alias)
    unalias = make_async("write", Entities.unalias)
    rename = make_async("write", Entities.rename)
    merge = make_async("write", Entities.merge)
    unmerge = make_async("write", Entities.unmerge)
    delete = make_async("write", Entities.delete)
    propose_merges = make_async("job", Entities.propose_merges)


class AsyncFacts(AsyncWrapper[Facts]):
    list = make_async("read", Facts.list)
    history = make_async("read", Facts.history)
    set = make_async("write", Facts.set)
    add = make_async("write", Facts.add)
    set_many = make_async("write", Facts.set_many)
    add_many = make_async("write", Facts.add_many)
    edit = make_async("write", Facts.edit)
    end = make_async("write", Facts.end)
    reject = make_async("write", Facts.reject)
    retract = make_async("write", Facts.retract)
    restore = make_async("write", Facts.restore)
    pin = make_async("write", Facts.pin)
    unpin = make_async("write", Facts.unpin)
    share = make_async("write", Facts.share)
    delete = make_async("write", Facts.delete)


class AsyncDocuments(AsyncWrapper[Documents]):
    list = make_async("read", Documents.list)
    get = make_async("read", Documents.get)
    read = make_async("read", Documents.read)
    original = make_async("read", Documents.original)
    search = make_async("read", Documents.search)
    share = make_async("write", Documents.share)
    restore = make_async("write", Documents.restore)
    delete = make_async("write", Documents.delete)
    add = make_async("job", Documents.add)
    add_many = make_async("job", Documents.add_many)
    add_folder = make_async("job", Documents.add_folder)
    update = make_async("job", Documents.update)
    process = make_async("job", Documents.process)
    retry = make_async("job", Documents.retry)
