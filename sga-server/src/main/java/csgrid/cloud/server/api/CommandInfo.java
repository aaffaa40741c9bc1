package csgrid.cloud.server.api;

import csgrid.cloud.server.api.files.PathProblem;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One command, as {@code --json} prints it.
 *
 * @param sweep the id of its sweep or graph
 * @param outputFolder holds its logs and {@code sga-result.json} once it is done
 * @param refusedBy why each earlier SGA did not take it
 * @param phase its SGA's word, or {@code waiting} while the server holds it, {@code blocked} if a
 *     command before it did not succeed, or {@code unfetched}
 * @param attempts how many tries it has had, those before a retry included
 * @param exitCode what {@code --wait} exits with: its own code, or 124, 125 or 143
 * @param unfetched the paths that are not in the project as the command left them
 * @param after as it was given; the graph's view has all its edges
 * @param parameters its own and its submission's, without the values of secrets
 * @param reused whether it gave an earlier command's outputs in place of running
 * @param owed whether its files wait for its remote client to fetch them
 * @param history each attempt, where its SGA tells of them
 */
public record CommandInfo(
    String id,
    @Nullable String sweep,
    String sga,
    String user,
    String project,
    String program,
    List<String> command,
    Map<String, String> values,
    String submitted,
    String outputFolder,
    Map<String, String> refusedBy,
    String phase,
    String waitReason,
    String node,
    int attempts,
    boolean done,
    @Nullable Integer exitCode,
    String summary,
    List<String> warnings,
    List<PathProblem> unfetched,
    String name,
    Map<String, String> tags,
    List<String> inputs,
    List<String> outputs,
    List<String> temps,
    List<String> after,
    Map<String, String> parameters,
    @Nullable String ended,
    boolean cancelled,
    boolean reused,
    boolean owed,
    List<AttemptInfo> history,
    double cost) {}
