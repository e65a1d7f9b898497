"""Made-up results, for the tests of what is made from them."""

from models.result import Localization, Point, Segment, Speaker, Track, Video, Window

PLACES = {"S1": (300, 300), "S2": (950, 320), "S3": (640, 280)}


def result_of(turns, *, seconds=10.0, places=PLACES, size=(1280, 720), face_height=120, cuts=(), fps=25, **fields):
    """`turns` are (speaker or None, start, end). A place is (x, y), or a function of time that gives one or None."""

    def place(who, time):
        return places[who](time) if callable(places[who]) else places[who]

    def point(who, time):
        x, y = map(round, place(who, time))
        face = tuple(round(n) for n in (x - 0.4 * face_height, y - 0.75 * face_height, 0.8 * face_height, face_height))
        return Point(time=time, x=x, y=y, face=None if fields.get("search") == "frame" else face)

    def mouth(who, time):
        seen = who and place(who, time)
        return {"x": round(seen[0]), "y": round(seen[1])} if seen else {"x": None, "y": None}

    def window(start):
        heard = [who for who, first, last in turns if first <= start + 1 < last]
        who = heard[0] if heard else None
        state = "speech" if who else "offscreen" if heard else "silence"
        evidence = {"log_likelihood": 20.0 if who else None, "confidence": 0.9}
        return Window(start=start, end=start + 2, state=state, speaker=who, **mouth(who, start + 1), **evidence)

    ids = sorted({who for who, _, _ in turns if who})
    times = [step / 5 for step in range(int(seconds * 5) + 1)]
    tracks = [Track(speaker=who, points=[point(who, time) for time in times if place(who, time)]) for who in ids]
    spoken = {id: sum(end - start for who, start, end in turns if who == id) for id in ids}
    return Localization(
        **{"model": "default", "search": "auto", "audio_tracks": [0], "av_offset": 0.0, "warnings": [], **fields},
        video=Video(width=size[0], height=size[1], duration=seconds, fps=fps),
        cuts=list(cuts),
        speakers=[
            Speaker(id=t.speaker, x=t.points[0].x, y=t.points[0].y, speaking_time=spoken[t.speaker]) for t in tracks
        ],
        tracks=tracks,
        segments=[
            Segment(start=start, end=end, speaker=who, **mouth(who, (start + end) / 2), confidence=0.9)
            for who, start, end in sorted(turns, key=lambda turn: turn[1])
        ],
        windows=[window(step * 2 / 3) for step in range(max(int((seconds - 2) * 1.5), 0) + 1)],
    )
