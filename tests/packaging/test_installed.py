"""Uses what is installed as an outsider would: in other folders, and in a new virtual environment."""

import re
import shutil
import subprocess

import pytest
from conftest import run
from newcomer import try_out


@pytest.fixture
def example(root):
    return root / "examples" / "select_and_root.c"


def test_a_cmake_project_builds_against_the_tree(root, prefix, example, tmp_path):
    project = root / "tests" / "packaging" / "c_project"
    run("cmake", project, f"-DCMAKE_PREFIX_PATH={prefix}", f"-DEXAMPLE={example}", cwd=tmp_path)
    run("cmake", "--build", ".", cwd=tmp_path)
    for client in ["shared_client", "static_client", "cpp_client"]:
        assert run(tmp_path / client, cwd=tmp_path) == "2\n3\n5\n"
    assert "[libopsmith.so.0]" in run("readelf", "-d", "shared_client", cwd=tmp_path)


@pytest.mark.parametrize("static", [[], ["--static"]])
def test_pkg_config_gives_the_flags(prefix, example, tmp_path, static):
    found_in = {"PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")}
    flags = run("pkg-config", *static, "--cflags", "--libs", "opsmith", cwd=tmp_path, **found_in).split()
    run("cc", *static, example, *flags, cwd=tmp_path)
    assert run("./a.out", cwd=tmp_path, LD_LIBRARY_PATH=str(prefix / "lib")) == "2\n3\n5\n"


def test_a_plugin_with_the_static_library_can_be_unloaded(root, prefix, tmp_path):
    sources = root / "tests" / "packaging" / "unloading"
    library = [f"-I{prefix}/include", prefix / "lib" / "libopsmith.a", "-lm", "-ldl", "-pthread"]
    run("cc", "-shared", "-fPIC", sources / "plugin.c", *library, "-o", "plugin.so", cwd=tmp_path)
    run("cc", sources / "host.c", "-ldl", "-o", "host", cwd=tmp_path)
    assert run("./host", "./plugin.so", cwd=tmp_path, OPSMITH_NUM_THREADS="3") == "3 threads, then 1\n" * 3


@pytest.mark.parametrize("compiler", ["gcc", "g++"])
@pytest.mark.parametrize(
    "call", ["osm_scalar(&n, OSM_INT64)", "osm_vector(&n, OSM_INT64, 1)", "osm_dense(&n, OSM_INT64, 0, NULL)"]
)
def test_describing_memory_that_has_no_value_yet_draws_no_warning(prefix, tmp_path, compiler, call):
    source = f"#include <opsmith/opsmith.h>\nint main(void) {{ int64_t n; return {call}.rank; }}\n"
    (tmp_path / "unset.c").write_text(source)
    assert run(compiler, "-Wall", "-Werror", f"-I{prefix}/include", "-c", "unset.c", cwd=tmp_path) == ""


def test_the_installed_command_runs(prefix, tmp_path):
    assert run(prefix / "bin" / "opsmith", "run", "--op", "sqrt", cwd=tmp_path).endswith(
        " passed, 0 failed, 0 skipped\n"
    )


def functions_in(*sources):
    code = re.sub(r"/\*.*?\*/", "", "".join(source.read_text() for source in sources), flags=re.S)
    return {name for name in re.findall(r"\b(osm_\w+)\(", code) if not name.endswith("_fn")}


def test_released_functions_keep_their_prototypes(root, prefix):
    released = root / "tests" / "packaging" / "released.c"
    assert functions_in(released) <= functions_in(*prefix.glob("include/opsmith/*.h"))
    run("cc", "-fsyntax-only", "-Iinclude", released, cwd=prefix)


def test_the_library_exports_what_the_headers_declare_and_needs_only_libc(prefix):
    symbols = run("nm", "-D", "--defined-only", "--format=posix", "lib/libopsmith.so", cwd=prefix)
    exported = {line.split()[0] for line in symbols.splitlines()}
    assert exported == functions_in(*prefix.glob("include/opsmith/*.h"))
    needed = re.findall(r"NEEDED.*\[(.*?)\.so", run("readelf", "-d", "lib/libopsmith.so", cwd=prefix))
    assert {name for name in needed if not name.startswith("ld-")} <= {"libc", "libm", "libpthread"}


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs Debian's packaging tools")
@pytest.mark.extended
def test_cpack_makes_a_deb(build, tmp_path):
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path)
    (deb,) = tmp_path.glob("opsmith_*.deb")
    assert "libjson-c" in run("dpkg-deb", "--field", deb, "Depends", cwd=tmp_path)
    run("dpkg-deb", "--extract", deb, "root", cwd=tmp_path)
    assert (tmp_path / "root/usr/lib/libopsmith.so.0").exists()
    assert (tmp_path / "root/usr/include/opsmith/opsmith.h").exists()
    assert "version" in run("root/usr/bin/opsmith", "info", cwd=tmp_path)


def test_a_missing_package_gets_the_line_that_installs_it(root, tmp_path):
    hidden = [f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]
    result = subprocess.run(["cmake", root, *hidden], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode != 0
    assert "sudo apt-get install libjson-c-dev" in result.stderr


@pytest.mark.extended
def test_the_wheel_works_in_a_new_environment(build, tmp_path):
    (wheel,) = (build / "wheel").glob("opsmith-*.whl")
    try_out(wheel, tmp_path)
