package csgrid.cloud.sga.azure;

import com.azure.core.credential.TokenCredential;
import com.azure.core.http.HttpClient;
import com.azure.core.http.HttpPipelineBuilder;
import com.azure.core.http.policy.BearerTokenAuthenticationPolicy;
import com.azure.core.http.policy.RetryPolicy;
import com.azure.core.management.exception.ManagementException;
import com.azure.resourcemanager.compute.fluent.VirtualMachinesClient;
import com.azure.resourcemanager.compute.fluent.models.VirtualMachineInner;
import com.azure.resourcemanager.compute.implementation.ComputeManagementClientBuilder;
import csgrid.cloud.core.elastic.MachineProvider;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import reactor.core.publisher.Mono;

/** Virtual machines through Azure Resource Manager. */
final class AzureMachines implements MachineProvider {
  // Azure allows one poll of an operation every four seconds. Its Retry-After takes precedence.
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(5);
  private static final Duration CALL_LIMIT = Duration.ofMinutes(15);

  private final VirtualMachinesClient client;
  private final String group;
  private final MachineTemplate template;

  AzureMachines(
      MachineSettings settings,
      MachineTemplate template,
      HttpClient http,
      TokenCredential credential) {
    String endpoint = settings.endpoint().toString().replaceFirst("/+$", "");
    this.client =
        new ComputeManagementClientBuilder()
            .endpoint(endpoint)
            .subscriptionId(settings.subscription())
            .defaultPollInterval(POLL_INTERVAL)
            .pipeline(
                new HttpPipelineBuilder()
                    .httpClient(http)
                    .policies(
                        new RetryPolicy(),
                        new BearerTokenAuthenticationPolicy(credential, endpoint + "/.default"))
                    .build())
            .buildClient()
            .getVirtualMachines();
    this.group = settings.resourceGroup();
    this.template = template;
  }

  @Override
  public CompletableFuture<Void> create(String name) {
    return finish(
        "create " + name, client.createOrUpdateAsync(group, name, template.describe(name)).then());
  }

  @Override
  public CompletableFuture<Set<String>> list() {
    return finish(
        "list the machines",
        client
            .listByResourceGroupAsync(group)
            .filter(template::made)
            .map(VirtualMachineInner::name)
            .collect(Collectors.toSet()));
  }

  /** The delete is forced: a machine holds nothing worth a clean shutdown, which is billed. */
  @Override
  public CompletableFuture<Void> delete(String name) {
    return finish(
        "delete " + name,
        client.deleteAsync(group, name, true).onErrorComplete(AzureMachines::isNotFound));
  }

  private <T> CompletableFuture<T> finish(String action, Mono<T> call) {
    return call.timeout(CALL_LIMIT)
        .onErrorMap(
            e ->
                new IOException(
                    "Cannot " + action + " in resource group " + group + ": " + reason(e), e))
        .toFuture();
  }

  private static boolean isNotFound(Throwable failure) {
    return failure instanceof ManagementException
        && ((ManagementException) failure).getResponse() != null
        && ((ManagementException) failure).getResponse().getStatusCode() == 404;
  }

  private static String reason(Throwable failure) {
    if (failure instanceof ManagementException
        && ((ManagementException) failure).getValue() != null) {
      com.azure.core.management.exception.ManagementError error =
          ((ManagementException) failure).getValue();
      return error.getCode() + ": " + error.getMessage();
    }
    return String.valueOf(failure.getMessage());
  }
}
