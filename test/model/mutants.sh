#!/bin/bash
# Weaken the transport's source in one place at a time, and require the model check to say so.
# Usage: mutants.sh BUILD_TREE COMPILER [FLAG...], with the flags of the code under test.
set -euo pipefail

tree=$1/test/model compiler=$2
shift 2
flags=("$@")
here=$(realpath "$(dirname "$0")")
sources=$here/../../src
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mutants=0 escapes=0

# mutant FILE SED_SCRIPT VERDICT: the check must fail with a message that matches the verdict.
mutant() {
    local file=$1 script=$2 verdict=$3 model=links outcome
    local options=(-I"$here/small" "${flags[@]}")
    if [[ $file == put.c ]]; then
        model=grants options+=(-fno-sanitize=thread -Umemcpy)
    fi
    mutants=$((mutants + 1))
    sed -E "$script" "$sources"/transport/*/"$file" >"$work/$file"
    if cmp --silent "$sources"/transport/*/"$file" "$work/$file"; then
        outcome='the source no longer has this text'
    else
        "$compiler" -O1 -D_GNU_SOURCE -w "${options[@]}" -I"$sources" -c "$work/$file" -o "$work/mutant.o"
        # Of UCX's functions, put.c gets to call only those that the model has.
        "$compiler" -no-pie -Wl,--unresolved-symbols=ignore-all -o "$work/model" "$work/mutant.o" \
            "$tree/CMakeFiles/model_$model.dir/$model.c.o" "$tree/lib${model}_model.a"
        outcome=$("$work/model" | grep FAILED || true)
    fi
    printf '%s: %s\n    %s\n' "$file" "$script" "${outcome:-no fault was found}"
    if [[ ! $outcome =~ FAILED:\ .*($verdict) ]]; then
        echo "    ESCAPED: expected $verdict"
        escapes=$((escapes + 1))
    fi
}

# Every ordering that the source asks for is needed.
for file in rendezvous.c link.c receive.c send.c; do
    while IFS=: read -r line _; do
        mutant $file "${line}s/memory_order_(acquire|release)/memory_order_relaxed/" 'data race'
    done < <(grep -nE 'memory_order_(acquire|release)' "$sources"/transport/*/"$file")
done
((mutants > 0))

# Rings and credit.
mutant send.c 's/acknowledged > link->cell_mask/& + 1/' 'data race|hang'
mutant send.c 's/link->acknowledged = \(uint32_t\)receipt/& + 1/' 'data race|hang'
mutant send.c 's/link->sent - link->acknowledged > /link->sent > link->acknowledged + /' 'data race|hang'
mutant receive.c 's/== number \+ 1/> number/' 'data race|hang'
mutant receive.c 's/^( +)take\(link, cell\);/link->received++; write_receipt(link); link->received--; &/' 'data race'

# Slots.
mutant send.c 's/--shm->slot_users\[slot\] == 0/--shm->slot_users[slot] <= 1/' 'data race|leak'
mutant send.c 's/cell != \(uint32_t\)receipt/cell != link->sent/' 'data race|leak'
mutant send.c 's/if \(link->slots_lent > 0\)/if (true)/' hang
mutant send.c '/if \(link->congested\) \{/,+1s/mv2_shm_drop_slot.*//' 'leak|hang'

# Rendezvous.
mutant rendezvous.c 's/if \(transfer->peer_copying \|\| /if (/' 'data race|after its end|wrong data'
mutant rendezvous.c 's/ \|\| \(transfer->copy_failed && transfer->sending\)//' 'after its end|wrong data|hang'
mutant rendezvous.c 's/transfer->copy_failed \|= answer->failed;//' 'after its end|wrong data|hang'
mutant rendezvous.c '/atomic_fetch_sub/d' 'leak|hang'

# Calls that are given up.
mutant rendezvous.c 's/\) != shm->epoch;/) == 1;/' 'data race|after its end'
mutant rendezvous.c 's/word - transfer->peer_epoch/word % MV2_EPOCH_STEP/' 'data race|after its end'
mutant rendezvous.c 's/transfer->copy_failed = true;//' 'wrong data'
mutant rendezvous.c 's/offer->extent != receive->length/false/' 'wrong data|data race|after its end'
mutant receive.c 's/at \+ length != receive->length/false/' 'wrong data'

# Grants.
mutant put.c 's/= ucp_ep_flush_nbx\(.*\);/= NULL;/' 'wrong data'
mutant put.c 's/\+\+\*receive->pending;//' 'wrong data'

echo "$((mutants - escapes)) of $mutants mutants were caught"
((escapes == 0))
