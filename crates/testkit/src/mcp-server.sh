# A chatty MCP server. Its first argument names a way to misbehave.
answer() { printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"; }
text() { answer "\"result\":{\"content\":[{\"type\":\"text\",\"text\":\"$1\"}],\"isError\":${2:-false}}"; }

echo $$ >server.pid
echo "starting up"
count=0
while IFS= read -r line; do
  id=${line#*\"id\":}
  id=${id%%,*}
  case "$1 $line" in
    rude*) answer '"error":{"code":-32600,"message":"go away"}' ;;
    *'"method":"initialize"'*) answer '"result":{"protocolVersion":"2024-11-05","capabilities":{"tools":{}}}' ;;
    *notifications/initialized*) ready=yes ;;
    empty*) answer '"result":{"tools":[]}' ;;
    endless*) answer '"result":{"tools":[],"nextCursor":"more"}' ;;
    *'"cursor":"second"'*) answer '"result":{"tools":[{"name":"weather"},{"name":"photo"},{"name":"sulk"},{"name":"crash"}]}' ;;
    *tools/list*)
      [ "$ready" ] || exit 9
      answer '"result":{"nextCursor":"second","tools":[{"name":"count","description":"Counts up","inputSchema":{"type":"object","properties":{"by":{"type":"integer"}}}}]}' ;;
    *'"name":"count"'*)
      echo '{"jsonrpc":"2.0","method":"notifications/message","params":{"data":"counting"}}'
      # The two sides number their requests apart, so this id is no answer to the call.
      answer '"method":"ping"'
      IFS= read -r pong
      case $pong in *'"result":{}'*) count=$((count + 1)) ;; esac
      text "$count" ;;
    *'"name":"weather"'*) answer '"result":{"content":[],"structuredContent":{"degrees":21}}' ;;
    *'"name":"photo"'*) answer '"result":{"content":[{"type":"text","text":"A cat:"},{"type":"image","data":"AAAA"}]}' ;;
    *'"name":"sulk"'*) text "not today" true ;;
    *'"name":"crash"'*) echo "out of cheese" >&2; exit 3 ;;
    *) answer '"error":{"code":-32602,"message":"no such tool"}' ;;
  esac
done
