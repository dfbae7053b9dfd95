"""Writes licences/, with the terms of each package that a bundle holds a part of, and where its source is."""

import re
import shutil
from pathlib import Path

from bundle.commands import BundleError
from bundle.environment import Package
from bundle.tree import Tree

# These are compiled into the lab or installed with it, so no file of theirs is copied from the environment.
BUILT_IN = (
    "cli11",
    "cpp-httplib",
    "doctest",
    "eigen",
    "font-inter",
    "font-ttf-source-code-pro",
    "nlohmann_json",
    "tomlplusplus",
)

INTRODUCTION = """\
This bundle holds parts of the packages below, as conda-forge built them. The folder of each one's name has its
licence. The licences of the web page's packages are beside the page, in share/stridelab/page.

Some licences, such as GCC's, entitle you to the source. It is at the address given for the package, and the
folder `recipe` has the patches and the scripts that it was built with. Where the address is that of a
binary RPM, the package was copied from it, and the same repository has the source RPM of the same version.
"""


def is_copyleft(package: Package) -> bool:
    return "GPL" in package.licence or "MPL" in package.licence


def sources_of(package: Package) -> list[str]:
    """The addresses of the source archives that the package's recipe names."""
    recipes = [package.unpacked / "info/recipe" / name for name in ("meta.yaml", "rendered_recipe.yaml")]
    text = "".join(recipe.read_text(encoding="utf-8") for recipe in recipes if recipe.exists())
    # A rendered recipe goes on to list the packages that it was built with.
    text = text.partition("\nfinalized_dependencies:")[0]
    return list(dict.fromkeys(re.findall(r"https?://[^\s{}]+\.(?:tar\.\w+|tgz|zip|rpm)\b", text)))


def copy_terms(tree: Tree, package: Package, folder: Path) -> None:
    information = package.unpacked / "info"
    if not information.is_dir():
        raise BundleError(
            f"The licence of {package.name} was in {package.unpacked}, which has been cleaned away. "
            f"Remove {tree.environment.prefix}, so that it is installed afresh, and run this again."
        )
    if (information / "licenses").is_dir():
        shutil.copytree(information / "licenses", folder)
    elif "GCC-exception" in package.licence:
        # GCC's packages have no copy of the GPL, and only some have the exception.
        folder.mkdir()
        shutil.copy(tree.environment.package("ld_impl_linux-64").unpacked / "info/licenses/COPYING3", folder)
        shutil.copy(tree.environment.prefix / "share/licenses/gcc/RUNTIME.LIBRARY.EXCEPTION", folder)
    if is_copyleft(package):
        shutil.copytree(information / "recipe", folder / "recipe")


def add(tree: Tree) -> None:
    folder = tree.root / "licences"
    folder.mkdir()
    entries = [INTRODUCTION]
    packages = tree.packages | set(map(tree.environment.package, BUILT_IN))
    for package in sorted(packages, key=lambda package: package.name):
        copy_terms(tree, package, folder / package.name)
        sources = sources_of(package) if is_copyleft(package) else []
        lines = [f"{package.name} {package.version}", f"  Licence: {package.licence}"]
        entries.append("\n".join(lines + [f"  Source: {source}" for source in sources]) + "\n")
    (folder / "README.txt").write_text("\n".join(entries), encoding="utf-8")
