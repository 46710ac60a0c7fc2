read -r _
kill -TERM "-$1"
sleep 1
kill -KILL "-$1"
sleep 1
[ -z "$2" ] || rm -rf -- "$2"
