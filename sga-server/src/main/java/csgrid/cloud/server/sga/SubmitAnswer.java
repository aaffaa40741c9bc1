package csgrid.cloud.server.sga;

import org.jspecify.annotations.Nullable;

/**
 * An SGA's answer to a list of tasks.
 *
 * @param accepted how many it took, from the start of the list
 * @param refusal why it did not take the next
 * @param uncertain whether it may have taken the next one after all, as when a daemon does not
 *     answer. Later it says that the task has ended or was never accepted
 * @param busy whether the refusal may pass, as when a queue is full
 */
public record SubmitAnswer(
    int accepted, @Nullable String refusal, boolean uncertain, boolean busy) {}
