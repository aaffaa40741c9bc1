#!/bin/sh
# Prints the record of which server holds this VM, and replaces it if it is the expected one.
# Arguments: the expected record, and the new one.
file=$HOME/.sga/.holder
found=$(head -c 16384 "$file" 2>/dev/null | tr -cd 'A-Za-z0-9+/=')
if [ "$found" = "$1" ]; then
  mkdir -p "$HOME/.sga" && echo "$2" >"$file"
fi
printf %s "$found"
