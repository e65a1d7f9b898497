"""Picture and sound stay on the player's clock through changes of rate, gaps and jumps."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.media.forms import FORMS, H264, MP4, MPEG2, Form
from tests.media.scene import LIMITS, SECONDS, ffmpeg, frames_of, sound_of, time_heard, time_shown
from worker.media.decode import DAMAGE_WARNING, SAMPLE_RATE
from worker.media.probe import probe
from worker.media.samples import downmix, in_chunks, without_gaps


def times_at(media, moment):
    """The scene's times that are shown and heard at a moment of the video."""
    return time_shown(frames_of(media, rate=25)[round(moment * 25)]), time_heard(sound_of(media), moment)[0]


@pytest.mark.parametrize(("stored", "asked"), [(100, 25), (100, 30), (50, 25), (20, 25), (10, 60)])
def test_each_frame_is_the_nearest_stored_one(stored, asked, master, tmp_path):
    media = probe(Form(".mp4", MP4, rate=str(stored)).write(master, tmp_path / "clip"), LIMITS)
    shown = np.array([time_shown(frame) for frame in frames_of(media, rate=asked)])
    assert len(shown) == pytest.approx(SECONDS * asked, abs=1 + asked / stored / 2)
    due = (np.arange(len(shown)) / asked).clip(max=SECONDS - 1 / stored)
    assert np.abs(shown - due).max() <= 0.5 / stored + 0.002


@pytest.mark.parametrize("form", ["top field first", "bottom field first", "wrong field order flag"])
def test_fields_unfold_in_order_and_in_place(form, master, tmp_path):
    frames = frames_of(probe(FORMS[form].write(master, tmp_path / "clip"), LIMITS), rate=50)[4:-4]
    assert np.diff([time_shown(frame) for frame in frames]) == pytest.approx(0.02, abs=0.005)
    still_edges = frames[:, 130:230].astype(int)
    assert np.abs(np.diff(still_edges, axis=0)).max() < 20, "the picture bobs from field to field"


@pytest.mark.parametrize("form", ["clean", "full range", "rgb", "hevc in 10 bits", "hdr with pq", "hdr with hlg"])
def test_colour_frames_are_bgr(form, master, tmp_path):
    orange = tmp_path / "orange.mov"
    ffmpeg("-i", master, "-t", 0.2, "-vf", "lutyuv=y=120:u=100:v=160,setparams=colorspace=bt709", orange)
    frame = frames_of(probe(FORMS[form].write(orange, tmp_path / "clip"), LIMITS), color=True)[0]
    assert frame.mean(axis=(0, 1)) == pytest.approx([62, 110, 178], abs=20 if "hdr" in form else 4)


@pytest.mark.parametrize(("size", "bgr"), [("720x576", [65, 106, 172]), ("1280x720", [62, 110, 178])])
def test_untagged_colours_are_read_as_players_read_them(size, bgr, master, tmp_path):
    ffmpeg("-i", master, "-t", 0.05, "-vf", "lutyuv=y=120:u=100:v=160", "-s", size, *MP4.split(), tmp_path / "clip.mp4")
    frame = frames_of(probe(tmp_path / "clip.mp4", LIMITS), color=True)[0]
    assert frame[120, 160].tolist() == pytest.approx(bgr, abs=2.5)


def test_a_part_of_another_shape_is_fitted_into_the_picture(master, tmp_path):
    parts = [ffmpeg("-i", master, *MP4.split(), "-vf", crop, "-f", "mpegts", "-") for crop in ("null", "crop=160:240")]
    (tmp_path / "turned.ts").write_bytes(b"".join(parts))
    last = frames_of(probe(tmp_path / "turned.ts", LIMITS), rate=25)[-1]
    assert last[:, :78].max() <= 16 and last[:, 242:].max() <= 16
    assert last[:30, 82:238].mean() == pytest.approx(40, abs=1)


@pytest.mark.parametrize("second_start", [0, 5000, 50_000])
def test_joined_recordings_play_one_after_the_other(second_start, master, tmp_path):
    options = [*MP4.split(), "-vf", "fps=25:round=up", "-f", "mpegts", "-output_ts_offset"]
    parts = [ffmpeg("-i", master, *options, start, "-") for start in (10, second_start)]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    shown, heard = times_at(probe(tmp_path / "joined.ts", LIMITS), SECONDS + 1)
    assert shown == pytest.approx(heard, abs=0.025)
    assert shown == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("suffix", [".ts", ".mkv", ".flv"])
def test_a_long_gap_stays_a_gap(suffix, master, tmp_path):
    pause = r"setpts=PTS+gte(T\,1)*15/TB"
    form = Form(suffix, f"{MP4} -fps_mode vfr -af 'a{pause}'", pause)
    media = probe(form.write(master, tmp_path / "clip"), LIMITS)
    assert media.fps == 25
    assert times_at(media, 17) == pytest.approx((2, 2), abs=0.045)
    assert not sound_of(media)[2 * SAMPLE_RATE : 15 * SAMPLE_RATE].any()


@pytest.mark.parametrize(
    ("suffix", "codecs"), [(".ts", MP4), (".mpg", f"{MPEG2} -c:a mp2"), (".flv", MP4), (".mp4", MP4)]
)
@pytest.mark.parametrize("late", ["picture", "sound"])
def test_a_stream_may_start_long_after_the_other(late, suffix, codecs, master, tmp_path):
    picture, sound = (
        ("setpts=PTS+12/TB", "adelay=12000") if late == "picture" else ("tpad=start=300", "asetpts=PTS+12/TB")
    )
    form = Form(suffix, f"{codecs} -fps_mode vfr -af {sound}", picture)
    assert times_at(probe(form.write(master, tmp_path / "clip"), LIMITS), 13) == pytest.approx((1, 1), abs=0.045)


def test_a_recording_may_start_between_keyframes(master, tmp_path):
    path = Form(".ts", f"{MP4} -g 25").write(master, tmp_path / "clip")
    path.write_bytes(path.read_bytes()[188 * 40 :])
    shown, heard = times_at(probe(path, LIMITS), 1.4)
    assert shown == pytest.approx(heard, abs=0.025)


@pytest.mark.parametrize("stream", ["v", "a"])
def test_one_wild_time_stamp_moves_nothing(stream, master, tmp_path):
    path = FORMS["flv"].write(master, tmp_path / "clip")
    data, offset = bytearray(path.read_bytes()), 13
    while data[offset] != {"a": 8, "v": 9}[stream] or int.from_bytes(data[offset + 4 : offset + 7]) < 500:
        offset += 15 + int.from_bytes(data[offset + 1 : offset + 4])
    data[offset + 4] = 0x50
    path.write_bytes(data)
    media, warnings = probe(path, LIMITS), []
    assert len(frames_of(media, warnings=warnings)) < 70 and len(sound_of(media, warnings=warnings)) < 3 * SAMPLE_RATE
    assert times_at(media, 2) == pytest.approx((2, 2), abs=0.045)
    assert warnings == [DAMAGE_WARNING]


def test_the_typical_rate_is_not_that_of_a_slow_start(master, tmp_path):
    slow_start = r"setpts='if(lt(N\,70)\,N/2\,35+(N-70)/100)/TB'"
    form = Form(".mp4", f"{H264} -fps_mode vfr", slow_start, rate="100")
    assert probe(form.write(master, tmp_path / "clip"), LIMITS).fps == 100


@given(st.lists(st.tuples(st.sampled_from([0, 0, 400, 40_000]), st.integers(8, 12)), min_size=1, max_size=5))
def test_samples_land_at_their_own_times(runs):
    packets, end = [], 0
    for gap, count in runs:
        end += gap
        for _ in range(count):
            packets.append((end, np.arange(end + 1, end + 301, dtype=np.float32)[:, None]))
            end += 300
    sound = np.concatenate(list(in_chunks(without_gaps(packets))))[:, 0]
    assert len(sound) == end
    assert (np.flatnonzero(sound) + 1 == np.concatenate([samples[:, 0] for _, samples in packets])).all()


def test_jittery_stamps_do_not_chop_the_sound():
    jitter = np.random.default_rng(0).integers(-400, 400, 200)
    jitter[0] = 0
    packets = [(320 * n + int(error), np.ones((320, 1), np.float32)) for n, error in enumerate(jitter)]
    assert np.concatenate(list(without_gaps(packets))).all()


def test_overlapping_sound_is_cut():
    packets = [(320 * n - (1000 if n >= 20 else 0), np.ones((320, 1), np.float32)) for n in range(40)]
    assert sum(map(len, without_gaps(packets))) == 40 * 320 - 1000


def test_a_microphone_on_each_channel_keeps_both_voices():
    loud, quiet = np.random.default_rng(0).normal(size=(2, SAMPLE_RATE)).astype(np.float32) * [[0.3], [0.05]]
    (mono,) = downmix([np.column_stack([loud, quiet])])
    assert mono == pytest.approx((loud + quiet) / 2)
