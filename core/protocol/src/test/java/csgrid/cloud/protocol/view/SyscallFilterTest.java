package csgrid.cloud.protocol.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the program as the kernel would, also for the processors that this machine lacks. */
class SyscallFilterTest {
  private static final int ALLOWED = 0x7fff_0000;
  private static final int NOT_PERMITTED = 0x5_0001;
  private static final int NO_SUCH_CALL = 0x5_0026;
  private static final int X64 = 0xc000_003e;
  private static final int NEW_USER_NAMESPACE = 0x1000_0000;

  @ParameterizedTest
  @CsvSource({
    "c000003e, 56, 272, 103 155 163 165 166 167 168 169 175 176 179 246 248 249 250 298 304 308 313"
        + " 321 323",
    "40000003, 120, 310, 21 51 52 87 88 103 115 128 129 131 217 283 286 287 288 336 342 346 350 357"
        + " 374",
    "c00000b7, 220, 97, 39 40 41 60 89 104 105 106 116 142 217 218 219 224 225 241 265 268 273 280"
        + " 282"
  })
  void onlyTheNamedCallsAreStopped(String processor, int clone, int unshare, String refused) {
    int architecture = Integer.parseUnsignedInt(processor, 16);

    assertThat(callsWith(NOT_PERMITTED, architecture)).isEqualTo(refused);
    assertThat(callsWith(NO_SUCH_CALL, architecture))
        .isEqualTo("425 426 427 428 429 430 431 432 433 435 442");
    assertThat(
            IntStream.range(0, 1000)
                .filter(
                    call ->
                        verdict(architecture, call, 0) == ALLOWED
                            && verdict(architecture, call, NEW_USER_NAMESPACE) == NOT_PERMITTED))
        .containsExactlyInAnyOrder(clone, unshare);
  }

  @Test
  void otherProcessorsAndX32HaveNoCalls() {
    assertThat(verdict(0x4000_0028, 1, 0)).isEqualTo(NO_SUCH_CALL);
    assertThat(verdict(X64, 0x4000_0001, 0)).isEqualTo(NO_SUCH_CALL);
    assertThat(verdict(X64, -1, 0)).isEqualTo(NO_SUCH_CALL);
  }

  private static String callsWith(int verdict, int architecture) {
    return IntStream.range(0, 1000)
        .filter(call -> verdict(architecture, call, 0) == verdict)
        .mapToObj(Integer::toString)
        .collect(Collectors.joining(" "));
  }

  private static int verdict(int architecture, int call, int argument) {
    int[] facts = {call, architecture, 0, 0, argument};
    ByteBuffer code = ByteBuffer.wrap(SyscallFilter.program()).order(ByteOrder.LITTLE_ENDIAN);
    int loaded = 0;
    while (true) {
      int operation = code.getShort();
      int ifTrue = Byte.toUnsignedInt(code.get());
      int ifFalse = Byte.toUnsignedInt(code.get());
      int value = code.getInt();
      if (operation == 0x06) {
        return value;
      } else if (operation == 0x20) {
        loaded = facts[value / 4];
      } else {
        code.position(code.position() + 8 * (holds(operation, loaded, value) ? ifTrue : ifFalse));
      }
    }
  }

  private static boolean holds(int test, int loaded, int value) {
    return switch (test) {
      case 0x15 -> loaded == value;
      case 0x35 -> Integer.compareUnsigned(loaded, value) >= 0;
      case 0x45 -> (loaded & value) != 0;
      default -> throw new AssertionError("Unknown instruction " + test);
    };
  }
}
