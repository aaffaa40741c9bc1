package csgrid.cloud.server.http;

import csgrid.cloud.server.accounts.NewUser;
import csgrid.cloud.server.accounts.SavedUser;
import csgrid.cloud.server.accounts.UserChange;
import csgrid.cloud.server.accounts.UserService;
import csgrid.cloud.server.api.ServiceException;
import csgrid.cloud.server.users.Users;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import java.io.IOException;

/** The routes of {@link UserService}. */
public final class UserRoutes implements RoutePackage {
  private static final int USUAL_AUDIT_LIMIT = 100;

  private final Users users;

  public UserRoutes(Users users) {
    this.users = users;
  }

  @Override
  public void addTo(RoutesConfig routes) {
    routes.get("/v1/me", call -> Calls.write(call, service(call).me()));
    routes.get("/v1/users", call -> Calls.write(call, service(call).list()));
    routes.post(
        "/v1/users",
        call ->
            saved(
                call.status(HttpStatus.CREATED),
                service(call).add(Calls.read(call, NewUser.class))));
    routes.put(
        "/v1/users/{name}",
        call ->
            saved(
                call,
                service(call).change(call.pathParam("name"), Calls.read(call, UserChange.class))));
    routes.delete(
        "/v1/users/{name}", call -> saved(call, service(call).revoke(call.pathParam("name"))));
    routes.get(
        "/v1/audit",
        call ->
            Calls.write(
                call,
                service(call)
                    .audit(Calls.parameter(call, "limit", Integer.class, USUAL_AUDIT_LIMIT))));
  }

  private UserService service(Context call) {
    return users.administration(Calls.caller(call));
  }

  private void saved(Context call, SavedUser user) throws IOException, ServiceException {
    users.enforceBudgets();
    Calls.write(call, user);
  }
}
