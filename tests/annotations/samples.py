"""One moving mouth, written in each format. It glides for 2 s of a 320x240 clip at 25 frames a second."""

import io
import json
import zipfile

FIRST, MIDDLE, LAST = [100, 120, 40, 30], [120, 126, 44, 30], [140, 132, 48, 30]


def box(values, **more):
    return dict(zip(("x", "y", "width", "height"), values, strict=True), **more)


def plain(**changes):
    return {"clip": "talk.mp4", "mouth": [box(FIRST, time=0), box(LAST, time=2)]} | changes


CSV = """clip,time,x,y,width,height,eye_distance,talker,speech_start,speech_end
talk.mp4,0,100,120,40,30,51.5,José,0.5,1.25
talk.mp4,2,140,132,48,30,51.5,José,1.5,2.5
"""


def cvat_box(frame, values, outside=0, inner=""):
    x, y, width, height = values
    corners = f'xtl="{x:.2f}" ytl="{y:.2f}" xbr="{x + width:.2f}" ybr="{y + height:.2f}"'
    return f'<box frame="{frame}" keyframe="1" outside="{outside}" occluded="0" {corners} z_order="0">{inner}</box>\n'


def cvat_track(*boxes, label="mouth", more=""):
    boxes = boxes or (cvat_box(0, FIRST), cvat_box(50, LAST))
    return f'<track id="0" label="{label}" source="manual" {more}>\n{"".join(boxes)}</track>\n'


def cvat_task(source="talk.mp4", name="Lips", size=(320, 240), task_id=7):
    return (
        f"<task><id>{task_id}</id><name>{name}</name><size>65</size><mode>interpolation</mode>"
        "<subset>default</subset><start_frame>0</start_frame><stop_frame>64</stop_frame><frame_filter></frame_filter>"
        "<labels><label><name>mouth</name></label></labels>"
        f"<original_size><width>{size[0]}</width><height>{size[1]}</height></original_size>"
        f"{f'<source>{source}</source>' if source else ''}</task>"
    )


def cvat(*tracks, meta=None):
    head = '<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n<version>1.1</version>\n'
    return (
        f"{head}<meta>{cvat_task() if meta is None else meta}</meta>\n{''.join(tracks) or cvat_track()}</annotations>\n"
    )


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def studio_key(frame, values, rate=24, **more):
    percent = [100 * value / side for value, side in zip(values, (320, 240) * 2, strict=True)]
    return box(percent, frame=frame, time=frame / rate, enabled=True, rotation=0) | more


def studio_region(*keys, label="Mouth"):
    keys = keys or (studio_key(1, FIRST), studio_key(49, LAST))
    return {"framesCount": 63, "duration": 2.6, "sequence": list(keys), "labels": [label]}


def studio_annotation(*regions, **more):
    results = [{"id": "a", "type": "videorectangle", "from_name": "box", "value": region} for region in regions]
    return {"id": 1, "result": results, "was_cancelled": False} | more


def studio(*regions, video="/data/upload/3/9f1c22ab-talk.mp4", annotations=None):
    annotations = annotations or [studio_annotation(*regions or [studio_region()])]
    return [{"id": 12, "data": {"video": video}, "annotations": annotations, "predictions": []}]


FORMATS = {
    "json": json.dumps(plain()),
    "json list": json.dumps([plain()], indent=2),
    "csv": CSV,
    "cvat": cvat(),
    "cvat zip": zipped({"annotations.xml": cvat(), "images/frame_0.png": b"\0", "__MACOSX/._annotations.xml": b"\0"}),
    "label studio": json.dumps(studio()),
    "label studio min": json.dumps([{"id": 12, "video": "/data/upload/3/9f1c22ab-talk.mp4", "box": [studio_region()]}]),
}
