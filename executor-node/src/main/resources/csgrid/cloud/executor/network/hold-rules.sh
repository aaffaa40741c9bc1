#!/bin/sh
# Feeds nft, whose rules last as long as it runs. When the executor dies its commands die too, and
# the pause lets the rules outlast them. The last line tells the executor not to wait for answers.
# The line "quit" ends it without the pause.
{ sed -u '/^quit$/q1' && sleep 2; } | { nft --interactive; echo 'nft has ended'; }
