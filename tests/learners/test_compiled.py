from numba.core import caching

from metaal.compiled import compiled


def test_a_function_compiles_where_no_folder_is_writable(monkeypatch):
    def refuse(locator):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)

    @compiled()
    def double(number):
        return 2 * number

    assert double(4) == 8
    assert double.signatures
