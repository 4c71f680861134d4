#!/bin/bash -p
# shellcheck shell=bash
# Usage: run-node NAME PROGRAM [ARGUMENT...]
# Runs Node with V8's log switched on. NODE_OPTIONS refuses these flags, so every Node of a recording
# starts through here. jitview puts this script and preload.js in the recording's folder.
folder=${0%/*} name=$1 program=$2
shift 2

own_options=" ${NODE_OPTIONS:-} " previous=
for word; do
    [[ $word == -* || $previous =~ ^(-r|-C|--require|--import|--loader|--conditions)$ ]] || break
    own_options+="$word " previous=$word
done

# A parent may have passed our flags on, and a recording may have ended.
[[ $own_options != *"$folder/logs/v8.log"* && -w $folder/logs ]] || exec -a "$name" "$program" "$@"

if [[ $own_options =~ \ --(prof|logfile|prof.process)[\ =] ]]; then
    echo "jitview: this Node is not recorded, because --${BASH_REMATCH[1]} chooses its own log;" \
        "read that with jitview --import v8" >&2
    exec -a "$name" "$program" "$@"
fi

# Without the redirection, --log-deopt prints to the program's output.
flags=(--log-code --log-deopt --log-ic --no-short-builtin-calls
    "--logfile=$folder/logs/v8.log" --redirect-code-traces
    "--redirect-code-traces-to=$folder/code-traces")
# Without the companion, V8's own sampler has to do. With it, --profile leaves out what Node does as it
# starts, and the companion switches the rest of the log on.
if [[ ! -s $folder/companion.node || $own_options =~ \ --((experimental-)?permission|no-addons)\  ]]; then
    flags+=(--prof --log-maps)
elif [[ ${JITSTAT_MODE:-} == profile ]]; then
    flags+=(--no-log-source-code --no-log-source-position)
else
    flags+=(--log-maps)
fi
[[ ${JITSTAT_MODE:-} != profile ]] || flags+=(--no-log-maps-details)
if [[ ! $own_options =~ \ --(experimental-)?permission\  ]]; then
    flags+=("--require=$folder/jitstat-preload.cjs")
    [[ $own_options == *" --trace-event"* ]] ||
        flags+=("--trace-event-categories=devtools.timeline,disabled-by-default-v8.gc"
            "--trace-event-file-pattern=$folder/logs/gc-\${pid}-\${rotation}.json")
fi
exec -a "$name" "$program" "${flags[@]}" "$@"
