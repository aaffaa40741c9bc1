#!/bin/sh
# tunnel.sh OUTER_NAMESPACE MACHINE_ADDRESS PORT ID MTU
# Starts in a new network namespace, which lasts until its input ends and the command has too.
# The VXLAN device is made in the outer namespace, where its socket stays. It sends only to the members that
# it is told of. The bridge and the veth pair are there because Linux drops what one such device
# sends straight to another on the same computer.
set -e
# One that belongs to no process is made by the first tunnel, and stays for the others.
[ "${1#/proc/}" != "$1" ] || (
  flock 9
  nsenter --net="$1" true 2>/dev/null || { touch "$1" && unshare --net="$1" ip link set lo up; }
) 9>"$1.lock"
nsenter --net="$1" ip link add name wire netns $$ mtu "$5" \
  type vxlan local "$2" dstport "$3" id "$4" nolearning
ip -batch - <<END
link set lo up
link add name hub type bridge
link add name eth0 mtu $5 type veth peer name port mtu $5
link set wire master hub up
link set port master hub up
link set hub up
END
while read -r request address card machine id; do
  case $request in
    become)
      ip link set eth0 address "$card" up
      ip address add "$address/8" dev eth0
      ;;
    add)
      bridge fdb replace "$card" dev wire self dst "$machine" vni "$id"
      ip neighbour replace "$address" lladdr "$card" dev eth0 nud permanent
      ;;
    remove)
      ip neighbour delete "$address" dev eth0
      bridge fdb delete "$card" dev wire self
      ;;
    confirm) echo confirmed ;;
  esac
done
