"""An annotator's browser without the browser: it speaks Streamlit's protocol as assets/editor/outbox.js does.

Thirty real browsers would need more processors than the server that they are to measure.
"""

import asyncio
import json
import secrets
import time
from contextlib import asynccontextmanager, suppress

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

_RESEND_SECONDS = 1


class SocketAnnotator:
    def __init__(self, socket):
        self.socket = socket
        self.client = secrets.token_hex(6)
        self.data = None
        # By sequence number: the item, and when it was made.
        self.waiting = {}
        self.sent = []
        self.seconds_to_save = []
        self.answered = asyncio.Event()
        self._changed = asyncio.Event()
        self._sequence = self._tick = 0

    @classmethod
    @asynccontextmanager
    async def opened(cls, app, cookie=""):
        address = f"ws://127.0.0.1:{app.port}/_stcore/stream"
        options = {
            "origin": app.url,
            "additional_headers": {"Cookie": cookie},
            "max_size": None,
            "proxy": None,
        }
        async with connect(address, subprotocols=["streamlit"], ping_interval=None, **options) as socket:
            annotator, first = cls(socket), BackMsg()
            first.rerun_script.SetInParent()
            await socket.send(first.SerializeToString())
            tasks = [asyncio.create_task(annotator._listen())]
            try:
                await asyncio.wait_for(annotator.answered.wait(), 120)
                tasks.append(asyncio.create_task(annotator._send()))
                yield annotator
            finally:
                for task in tasks:
                    task.cancel()

    @property
    def document(self):
        return self.data["document"]

    def add(self, **fields):
        self._sequence += 1
        item = fields | {"client": self.client, "sequence": self._sequence}
        self.waiting[self._sequence] = item, time.perf_counter()
        self.sent.append(item)
        self._changed.set()

    def edit(self, **edit):
        about = [
            c for c in self.document["components"] if c["key"] in edit.get("labels", [edit.get("component")])
        ]
        on_screen = {c["key"]: c["suggestion"] for c in about if c.get("suggestion")}
        self.add(edit=edit, document_id=self.document["id"], on_screen=on_screen)

    def accept_and_go_on(self):
        self.edit(
            kind="accept",
            labels={c["key"]: c["label"] for c in self.document["components"] if not c["decided"]},
        )
        following = self.data["following"] or {}
        self.add(
            command={
                "name": "open",
                "id": following.get("id"),
                "prepared": True,
                "document_id": self.document["id"],
            }
        )

    async def saved(self):
        while self.waiting:
            await asyncio.sleep(0.002)

    def _take(self, answer):
        """As assets/editor/patches.js."""
        if "base" in answer:
            if answer["base"] != self.data["version"]:
                return False
            document, changed = self.document | answer.get("document", {}), answer.get("components", {})
            document["components"] = [
                changed.get(str(i), old) for i, old in enumerate(document["components"])
            ]
            answer = self.data | answer | {"document": document}
        self.data = answer
        return True

    async def _listen(self):
        async for frame in self.socket:
            delta = ForwardMsg.FromString(frame).delta
            component = delta.new_element.bidi_component
            if component.component_name != "atc_editor":
                continue
            self._widget, self._fragment = component.id, delta.fragment_id
            if not self._take(json.loads(component.json)[0]):
                continue
            for name in self.data["acknowledged"]:
                item, made = self.waiting.pop(int(name.rpartition(":")[2]), ({}, 0))
                if "edit" in item:
                    self.seconds_to_save.append(time.perf_counter() - made)
            if self.data["answers"] in ("", f"{self.client}:{self._tick}"):
                self.answered.set()

    async def _send(self):
        while True:
            if not self.waiting:
                self._changed.clear()
                await _within(self._changed, self.data["poll"] / 1000 or None)
            self._tick += 1
            items = [item for item, _ in self.waiting.values()]
            message = {"scope": self.data["scope"], "stamp": f"{self.client}:{self._tick}", "items": items}
            message |= {"holds": self.data["version"], "session": self.data["session"], "now": time.time()}
            rerun = BackMsg()
            rerun.rerun_script.fragment_id = self._fragment
            rerun.rerun_script.widget_states.widgets.add(
                id=self._widget, json_value=json.dumps({"message": message})
            )
            self.answered.clear()
            await self.socket.send(rerun.SerializeToString())
            await _within(self.answered, _RESEND_SECONDS)


async def _within(event, seconds):
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
