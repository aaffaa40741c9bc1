package csgrid.cloud.core.scheduler.state;

import csgrid.cloud.core.model.CommandRecord;
import csgrid.cloud.core.model.CommandView;
import csgrid.cloud.core.model.MachineRecord;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * What the scheduler has decided: records to save, and effects that must wait until they are saved.
 */
public final class Decisions {
  private final Map<String, CommandRecord> commands = new LinkedHashMap<>();
  private final Map<String, MachineRecord> machines = new LinkedHashMap<>();
  private final Map<String, CommandView> views = new LinkedHashMap<>();
  private final List<Consumer<Effects>> effects = new ArrayList<>();

  public Collection<CommandRecord> commands() {
    return commands.values();
  }

  public Collection<MachineRecord> machines() {
    return machines.values();
  }

  /** Shows the new views, starts the effects and forgets everything. Save the records first. */
  public void carryOut(Consumer<CommandView> viewer, Effects world) {
    views.values().forEach(viewer);
    effects.forEach(effect -> effect.accept(world));
    world.flush();
    commands.clear();
    machines.clear();
    views.clear();
    effects.clear();
  }

  public void save(Command command) {
    Command whole = command.whole();
    commands.put(whole.record.id(), whole.record);
    show(whole.view());
  }

  public void save(MachineRecord machine) {
    // A late listing can bring a deleted machine back as a stray.
    machines.merge(machine.name(), machine, (old, next) -> old.deletedAt() == null ? next : old);
  }

  public void show(CommandView view) {
    views.put(view.command().id(), view);
  }

  public void then(Consumer<Effects> effect) {
    effects.add(effect);
  }
}
