package csgrid.cloud.server.service;

import csgrid.cloud.server.sga.Senders;
import csgrid.cloud.server.sga.Stager;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the rest of the server adds to the service.
 *
 * @param stager absent where no command may have a document
 * @param sweepEnds hears of each submission whose last command has ended, by the id that {@code
 *     submit} gave. It must not block. It hears again after a retry, and may after a crash
 */
public record Extensions(Senders senders, @Nullable Stager stager, Consumer<String> sweepEnds) {}
