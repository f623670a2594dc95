#!/bin/sh
# Installs Emberscope for this user: the program, its entry in the menu, and the file type of repros.
set -eu
here=$(dirname "$0")
data=${XDG_DATA_HOME:-$HOME/.local/share}
program=$HOME/.local/bin/emberscope

install -D -m 755 "$here/emberscope" "$program"
install -D -m 644 "$here/desktop/emberscope.png" "$data/icons/hicolor/128x128/apps/emberscope.png"
install -D -m 644 "$here/desktop/emberscope-repro.xml" "$data/mime/packages/emberscope-repro.xml"
mkdir -p "$data/applications"
# A menu may not have ~/.local/bin on its path, so the entry gets the whole path, escaped as its format demands.
quoted=$(printf '%s' "$program" | sed -e 's/[\\"`$]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
{
    grep -v '^Exec=' "$here/desktop/emberscope.desktop"
    printf 'Exec="%s" %%f\n' "$quoted"
} >"$data/applications/emberscope.desktop"
if command -v update-mime-database >/dev/null; then update-mime-database "$data/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$data/applications"; fi
echo "Installed $program. Emberscope is now in your menu, and opens .vfxrepro files."
