package csgrid.cloud.protocol.view;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToIntFunction;

/**
 * The seccomp program of every sandbox. It refuses the calls that manage the machine or make
 * namespaces, and those parts of the kernel that most escapes have used. One program serves x86-64,
 * its 32-bit programs and ARM64, so a server need not know a machine's processor.
 */
public final class SyscallFilter {
  private static final int LOAD = 0x20;
  private static final int IF_EQUAL = 0x15;
  private static final int IF_AT_LEAST = 0x35;
  private static final int IF_ANY_BIT = 0x45;
  private static final int RETURN = 0x06;

  private static final int NUMBER = 0;
  private static final int ARCHITECTURE = 4;
  private static final int FIRST_ARGUMENT = 16;

  private static final int ALLOW = 0x7fff_0000;
  private static final int NOT_PERMITTED = 0x5_0001;
  private static final int NO_SUCH_CALL = 0x5_0026;

  private static final int X32_CALLS = 0x4000_0000;
  private static final int NEW_NAMESPACES = 0x7e02_0000;
  private static final int INSTRUCTION_BYTES = 8;

  /** Each call's number on x86-64, i386 and ARM64. */
  private enum Call {
    ACCT(163, 51, 89),
    ADD_KEY(248, 286, 217),
    BPF(321, 357, 280),
    DELETE_MODULE(176, 129, 106),
    FINIT_MODULE(313, 350, 273),
    INIT_MODULE(175, 128, 105),
    KEXEC_LOAD(246, 283, 104),
    KEYCTL(250, 288, 219),
    MOUNT(165, 21, 40),
    OPEN_BY_HANDLE_AT(304, 342, 265),
    PERF_EVENT_OPEN(298, 336, 241),
    PIVOT_ROOT(155, 217, 41),
    QUOTACTL(179, 131, 60),
    REBOOT(169, 88, 142),
    REQUEST_KEY(249, 287, 218),
    SETNS(308, 346, 268),
    SWAPOFF(168, 115, 225),
    SWAPON(167, 87, 224),
    SYSLOG(103, 103, 116),
    UMOUNT2(166, 52, 39),
    USERFAULTFD(323, 374, 282),
    CLONE(56, 120, 220),
    UNSHARE(272, 310, 97);

    private final int x64;
    private final int x86;
    private final int arm64;

    Call(int x64, int x86, int arm64) {
      this.x64 = x64;
      this.x86 = x86;
      this.arm64 = arm64;
    }
  }

  /**
   * These have one number everywhere, and callers fall back to older calls: io_uring, the newer
   * calls for mounting, and clone3, whose flags a filter cannot read.
   */
  private static final int[] HIDDEN = {425, 426, 427, 428, 429, 430, 431, 432, 433, 435, 442};

  /** Where each verdict lies among a section's last instructions. */
  private enum Verdict {
    BY_FLAGS(0),
    ALLOWED(2),
    REFUSED(3),
    HIDDEN(4);

    private final int offset;

    Verdict(int offset) {
      this.offset = offset;
    }
  }

  private static final byte[] PROGRAM = compile();

  private SyscallFilter() {}

  /** What bubblewrap's {@code --seccomp} reads. */
  public static byte[] program() {
    return PROGRAM.clone();
  }

  private static byte[] compile() {
    ByteBuffer code = ByteBuffer.allocate(4096).order(ByteOrder.LITTLE_ENDIAN);
    add(code, LOAD, 0, 0, ARCHITECTURE);
    addSection(code, 0xc000_003e, call -> call.x64);
    addSection(code, 0x4000_0003, call -> call.x86);
    addSection(code, 0xc000_00b7, call -> call.arm64);
    add(code, RETURN, 0, 0, NO_SUCH_CALL);
    return Arrays.copyOf(code.array(), code.position());
  }

  private static void addSection(ByteBuffer code, int architecture, ToIntFunction<Call> number) {
    List<Map.Entry<Integer, Verdict>> runs = runs(number);
    int tests = runs.size() - 1;
    add(code, IF_EQUAL, 0, tests + 6, architecture);
    add(code, LOAD, 0, 0, NUMBER);
    int verdicts = next(code) + tests;
    addSearch(code, runs, verdicts);
    add(code, LOAD, 0, 0, FIRST_ARGUMENT);
    add(code, IF_ANY_BIT, 1, 0, NEW_NAMESPACES);
    add(code, RETURN, 0, 0, ALLOW);
    add(code, RETURN, 0, 0, NOT_PERMITTED);
    add(code, RETURN, 0, 0, NO_SUCH_CALL);
  }

  /** The first number of each run of calls that have one verdict, in order. */
  private static List<Map.Entry<Integer, Verdict>> runs(ToIntFunction<Call> number) {
    Map<Integer, Verdict> named = new HashMap<>();
    Arrays.stream(HIDDEN).forEach(call -> named.put(call, Verdict.HIDDEN));
    for (Call call : Call.values()) {
      boolean byFlags = call == Call.CLONE || call == Call.UNSHARE;
      named.put(number.applyAsInt(call), byFlags ? Verdict.BY_FLAGS : Verdict.REFUSED);
    }
    Map<Integer, Verdict> starts = new TreeMap<>();
    starts.put(0, Verdict.ALLOWED);
    named.forEach(
        (call, verdict) -> {
          if (named.get(call - 1) != verdict) {
            starts.put(call, verdict);
          }
          if (!named.containsKey(call + 1)) {
            starts.put(call + 1, Verdict.ALLOWED);
          }
        });
    starts.put(X32_CALLS, Verdict.HIDDEN);
    return new ArrayList<>(starts.entrySet());
  }

  /**
   * A binary search, because the kernel tries the program on every call's number each time that it
   * is installed. A list of N runs takes N - 1 instructions.
   */
  private static void addSearch(
      ByteBuffer code, List<Map.Entry<Integer, Verdict>> runs, int verdicts) {
    if (runs.size() == 1) {
      return;
    }
    List<Map.Entry<Integer, Verdict>> low = runs.subList(0, runs.size() / 2);
    List<Map.Entry<Integer, Verdict>> high = runs.subList(low.size(), runs.size());
    int toVerdicts = verdicts - next(code) - 1;
    add(
        code,
        IF_AT_LEAST,
        high.size() == 1 ? toVerdicts + high.get(0).getValue().offset : low.size() - 1,
        low.size() == 1 ? toVerdicts + low.get(0).getValue().offset : 0,
        high.get(0).getKey());
    addSearch(code, low, verdicts);
    addSearch(code, high, verdicts);
  }

  private static int next(ByteBuffer code) {
    return code.position() / INSTRUCTION_BYTES;
  }

  private static void add(ByteBuffer code, int operation, int ifTrue, int ifFalse, int value) {
    code.putShort((short) operation).put((byte) ifTrue).put((byte) ifFalse).putInt(value);
  }
}
