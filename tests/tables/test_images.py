import io
import os
import sys
import uuid

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

from metaal import MetaalError
from metaal.tables import Encoder, ReadOptions, Source, find_id, image_bytes, images, media_type, read_table


def save(path, color="red", size=(8, 8), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, color).save(path, **options)
    return path


def reopened(data):
    return Image.open(io.BytesIO(data))


def test_subfolders_are_labels_and_clutter_is_left_out(tmp_path):
    root = tmp_path / "photos"
    for name in ("cat/a.png", "cat/young/b.JPG", "dog/a.png", "unlabeled/c.png", "d.webp", ".thumbs/e.png"):
        save(root / name)
    (root / "cat" / "._a.png").write_text("left by macOS")
    (root / "notes.txt").write_text("no image")
    (root / "link.png").symlink_to(save(tmp_path / "private.png"))
    table = read_table(root)
    assert dict(zip(table["file"], table["label"], strict=True)) == {
        "cat/a.png": "cat",
        "cat/young/b.JPG": "cat",
        "d.webp": "",
        "dog/a.png": "dog",
        "unlabeled/c.png": "",
    }
    assert find_id(table) == "file"


def test_one_subfolder_is_no_class_and_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(MetaalError, match="holds no images"):
        read_table(tmp_path)
    save(tmp_path / "images" / "a.png")
    assert "label" not in read_table(tmp_path)


def test_paths_bytes_and_pil_images_encode_alike_and_colors_count(tmp_path):
    colors = ["red", "blue", "darkred", "darkblue"]
    paths = [save(tmp_path / f"{i}.png", color, (8 + i, 8)) for i, color in enumerate(colors)]
    forms = (paths, [*map(image_bytes, paths)], [reopened(path.read_bytes()) for path in paths])
    X, *others = (
        Encoder().fit_transform(pd.DataFrame({"image": pd.Series(cells, dtype=object)})) for cells in forms
    )
    assert all(np.array_equal(X, other) for other in others)
    assert np.linalg.norm(X[0] - X[2]) < np.linalg.norm(X[0] - X[3])


def test_text_that_names_a_file_never_opens_it(tmp_path):
    frame = pd.DataFrame({"image": [str(save(tmp_path / f"{i}.png")) for i in range(3)]})
    assert Encoder().fit(frame).columns[0].kind != "image"


def test_a_few_labels_teach_the_digits_in_an_npz(tmp_path):
    digits = load_digits()
    np.savez(tmp_path / "digits.npz", images=digits.images[:400], labels=digits.target[:400])
    table = read_table(tmp_path / "digits.npz")
    X, y = Encoder(ignore=["label"]).fit_transform(table), table["label"]
    assert LogisticRegression().fit(X[::8], y[::8]).score(X, y) > 0.85


def test_arrays_may_have_channels_first_and_any_range(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 256, (20, 5, 6, 3), np.uint8)
    np.save(tmp_path / "t.npy", np.moveaxis(pixels, 3, 1) / 127.5 - 1)
    assert np.array_equal([reopened(cell) for cell in read_table(tmp_path / "t.npy")["image"]], pixels)


def test_stored_images_are_small_upright_and_fit_for_a_browser(tmp_path):
    small = save(tmp_path / "small.jpg")
    assert image_bytes(small) == small.read_bytes()
    exif = Image.Exif()
    exif[0x0112] = 6
    photo = image_bytes(save(tmp_path / "photo.jpg", size=(2048, 1024), exif=exif))
    assert (media_type(photo), reopened(photo).size) == ("image/jpeg", (512, 1024))
    assert reopened(image_bytes(Image.new("RGBA", (2, 2)))).getpixel((0, 0)) == (255, 255, 255)
    Image.fromarray(np.array([[1000, 2000, 6000]], np.uint16)).save(tmp_path / "scan.tif")
    scan = image_bytes(tmp_path / "scan.tif")
    assert (media_type(scan), np.asarray(reopened(scan)).tolist()) == ("image/png", [[0, 51, 255]])


def test_a_damaged_or_huge_image_is_named(tmp_path, monkeypatch):
    whole = save(tmp_path / "whole.png", size=(99, 99))
    (tmp_path / "cut.png").write_bytes(whole.read_bytes()[:60])
    with pytest.raises(MetaalError, match=r"cut\.png is damaged"):
        image_bytes(tmp_path / "cut.png")
    monkeypatch.setattr(images, "MAX_PIXELS", 1000)
    with pytest.raises(MetaalError, match=r"whole\.png is over the limit"):
        image_bytes(whole)


def test_photos_of_phones_are_read_and_every_file_that_is_left_out_is_named(tmp_path):
    import pillow_heif

    pillow_heif.from_pillow(Image.new("RGB", (64, 64), "red")).save(tmp_path / "a.HEIC")
    save(tmp_path / "b.avif")
    save(tmp_path / "c.jfif", format="JPEG")
    for name in ("cut1.png", "cut2.heic", "raw.cr2"):
        (tmp_path / name).write_bytes(b"\x89PNG no more")
    source = Source(tmp_path)
    table = source.table()
    assert table["file"].tolist() == ["a.HEIC", "b.avif", "c.jfif"]
    assert all(reopened(image_bytes(cell)).getpixel((0, 0))[0] > 240 for cell in table["image"])
    assert "raw.cr2" in source.notes[0] and "cut1.png, cut2.heic" in source.notes[1]


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name.")
def test_a_name_that_is_not_utf8_is_spelled_out(tmp_path):
    save(tmp_path / os.fsdecode(b"caf\xe9.png"))
    assert read_table(tmp_path)["file"].tolist() == ["caf\\xe9.png"]


@pytest.mark.parametrize(
    ("folders", "folder_labels", "labels"),
    [
        (["test/round", "train/round", "train/square"], None, ["round", "round", "square"]),
        (["data/test", "data/train/cat", "data/train/dog"], None, ["", "cat", "dog"]),
        (["pets/cat", "pets/dog"], None, ["cat", "dog"]),
        (["bus", "train"], None, ["bus", "train"]),
        (["cat/old", "cat/young", "unlabeled"], None, ["cat", "cat", ""]),
        (["test", "train"], None, []),
        (["DCIM/100CANON", "DCIM/101CANON"], None, []),
        (["2024-05-01", "2024-05-02"], True, ["2024-05-01", "2024-05-02"]),
        (["cat", "dog"], False, []),
    ],
)
def test_the_classes_are_the_folders_that_neither_wrap_nor_split(tmp_path, folders, folder_labels, labels):
    for folder in folders:
        save(tmp_path / folder / "1.png")
    assert list(read_table(tmp_path, ReadOptions(folder_labels=folder_labels)).get("label", [])) == labels


def test_a_folder_of_texts_has_a_row_for_each_file(tmp_path):
    for name, text in {"neg/1.txt": "Dull.\nToo long.", "pos/1.txt": "A joy"}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    rows = read_table(tmp_path).to_numpy().tolist()
    assert rows == [["neg/1.txt", "Dull.\nToo long.", "neg"], ["pos/1.txt", "A joy", "pos"]]


def test_binary_uuids_are_ids_and_no_images(tmp_path):
    keys = [uuid.uuid5(uuid.NAMESPACE_OID, str(i)).bytes for i in range(29)] + [b"\xff\xd8\xff" + bytes(13)]
    pd.DataFrame({"key": keys, "x": np.linspace(0, 1, 30)}).to_parquet(tmp_path / "t.parquet")
    columns = Encoder().fit(read_table(tmp_path / "t.parquet")).columns
    assert [column.kind for column in columns] == ["id", "number"]
