#!/bin/sh
# A scripted worker. The model's name in a command chooses what it does, and it notes its process
# id, its telemetry switch and each command in the models folder.
[ "$1" = worker ] || exit 64
echo $$ >"$2/pid"
printf %s "$HF_HUB_DISABLE_TELEMETRY" >"$2/no-telemetry"

say() { printf '{"id":%s,"body":%s}\n' "$id" "$1"; }
model='{"name":"tiny","description":"","origin":"catalog","source":"","ready":true,"default":false,"weak_judge":false}'

while read -r line; do
    printf '%s\n' "$line" >>"$2/commands"
    id=${line#*:}
    id=${id%%,*}
    case $line in
    *'"cancel"'* | *'"stalls"'*) ;;
    *'"killed"'*) kill -9 $$ ;;
    *'"crashes"'*) echo 'bad tensor shape' >&2 && exit 101 ;;
    *'"garbles"'*) say '{"reply":null}' ;;
    *'"missing"'*) say '{"failed":{"kind":"rejected","message":"no such model"}}' ;;
    *'"list"'*) echo 'a library chatters' && say "{\"models\":[$model]}" ;;
    *'"pull"'*)
        say '{"progress":{"model":"tiny","stage":"downloading","done":1,"total":2}}'
        say "{\"model\":$model}"
        ;;
    *'"generate"'*)
        say '{"text":"Hel"}'
        say '{"text":"lo"}'
        say '{"reply":{"content":"Hello","tool_calls":[],"finish":"complete","latency_ms":1}}'
        ;;
    esac
done
