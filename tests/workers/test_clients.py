import asyncio
import socket

from tornado.iostream import IOStream

from workers.clients import Client, Room


def client(silent_for=None):
    made = Client(IOStream(socket.socket()), "127.0.0.1")
    if silent_for is None:
        made.stop_waiting()
    else:
        made.silent_since -= silent_for
    return made


def test_a_full_room_drops_those_silent_longest_and_only_if_that_is_enough():
    async def trial():
        room = Room(lambda: 40, stalled_after=10)
        served, slow, paused, forgotten, newcomer = everybody = [client(age) for age in (None, 1, 60, 300, None)]
        assert all(room.take(holder, 10) for holder in (served, slow, paused, forgotten))

        assert not room.take(newcomer, 21)
        assert not any(one.stream.closed() for one in everybody)
        assert room.take(newcomer, 10)
        assert [one for one in everybody if one.stream.closed()] == [forgotten]
        room.leave(served)
        assert room.take(newcomer, 20)
        assert room.held == {slow: 10, paused: 10, newcomer: 20}
        for one in everybody:
            one.drop()

    asyncio.run(trial())
