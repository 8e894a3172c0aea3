"""Several names in one string, as the command line gives them."""


def split_names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
