package csgrid.cloud.mock;

import csbase.server.plugin.service.sgaservice.SGADataTransferException;
import csgrid.cloud.mock.corba.Unreachable;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import sgaidl.MissingParameterException;
import sgaidl.SystemException;

/** Offers a command to SGAs in turn, and moves on only when one has surely not taken it. */
final class Overflow {
  static final String REFUSAL_NOTE = "refused_by.";

  private Overflow() {}

  static Command submit(List<Sga> sgas, CommandRequest request)
      throws RefusedException, IOException {
    Map<String, Exception> reasons = new LinkedHashMap<>();
    for (Sga sga : sgas) {
      Command command;
      try {
        command = prepare(sga, request, reasons);
      } catch (IOException | SGADataTransferException e) {
        reasons.put(sga.name(), e);
        continue;
      }
      try {
        command.execute();
        return command;
      } catch (SystemException | MissingParameterException e) {
        reasons.put(sga.name(), e);
      } catch (Unreachable e) {
        if (e.mayHaveArrived()) {
          throw new IOException(
              e.getMessage()
                  + ". It may have taken "
                  + command
                  + ", so no other SGA was asked. If it has, the command is listed once the daemon"
                  + " is back",
              e);
        }
        reasons.put(sga.name(), e);
      }
      sga.discard(command);
    }
    throw new RefusedException(reasons);
  }

  private static Command prepare(Sga sga, CommandRequest request, Map<String, Exception> earlier)
      throws IOException, SGADataTransferException {
    if (!sga.isRegistered()) {
      throw new IOException("The SGA " + sga.name() + " is not registered");
    }
    CommandRequest noted = request;
    for (Map.Entry<String, Exception> refusal : earlier.entrySet()) {
      noted =
          noted.withNote(
              REFUSAL_NOTE + refusal.getKey(), RefusedException.sentence(refusal.getValue()));
    }
    return sga.prepare(noted);
  }
}
