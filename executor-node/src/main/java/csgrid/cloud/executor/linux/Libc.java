package csgrid.cloud.executor.linux;

import com.sun.jna.FunctionMapper;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import csgrid.cloud.files.FileNames;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The C library of a 64-bit Linux. A method {@code oneTwo} is its function {@code one_two}. */
final class Libc {
  static final int CLOSE_ON_EXEC = 0x80000;
  private static final int INTERRUPTED = 4;

  static {
    // Otherwise JNA runs ldconfig to find libraries, and this one is already loaded.
    System.getProperties().putIfAbsent("jna.platform.library.path", "");
  }

  static final NativeLibrary LIBRARY =
      NativeLibrary.getInstance(
          Platform.C_LIBRARY_NAME,
          Map.of(
              Library.OPTION_FUNCTION_MAPPER,
              (FunctionMapper)
                  (library, method) ->
                      method.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT)));

  static {
    Native.register(Libc.class, LIBRARY);
  }

  private Libc() {}

  /** Makes a call again while a signal interrupts it. The action completes "cannot ...". */
  static long call(String action, LongSupplier call) throws IOException {
    while (true) {
      long result = call.getAsLong();
      if (result >= 0) {
        return result;
      }
      int error = Native.getLastError();
      if (error != INTERRUPTED) {
        throw failure(action, error);
      }
    }
  }

  static IOException failure(String action, int error) {
    return new IOException("cannot " + action + ": " + strerror(error));
  }

  static byte[] text(String text) {
    byte[] bytes = FileNames.toBytes(text);
    return Arrays.copyOf(bytes, bytes.length + 1);
  }

  static byte[] text(Path path) {
    return text(FileNames.textOf(path));
  }

  static native String strerror(int error);

  static native int open(byte[] path, int flags, int mode);

  static native int pipe2(int[] ends, int flags);

  static native int memfdCreate(byte[] name, int flags);

  static native long read(int descriptor, byte[] bytes, long count);

  static native long write(int descriptor, byte[] bytes, long count);

  static native long pwrite(int descriptor, byte[] bytes, long count, long offset);

  static native int fchmod(int descriptor, int mode);

  static native int close(int descriptor);

  static native int poll(int[] requests, long count, int millis);

  static native int kill(int pid, int signal);

  static native int wait4(int pid, int[] status, int options, long[] usage);

  static native int prctl(int option, long second, long third, long fourth, long fifth);

  static native int unshare(int flags);

  static native int setns(int namespace, int kind);

  static native int socket(int family, int type, int protocol);

  static native int ioctl(int descriptor, long request, byte[] argument);

  static native int statvfs(byte[] path, long[] facts);

  static native long readlink(byte[] path, byte[] target, long size);

  static native int lchown(byte[] path, int user, int group);

  static native int mount(
      byte[] source, byte[] target, byte @Nullable [] type, long flags, byte @Nullable [] options);

  static native long lgetxattr(byte[] path, byte[] name, byte[] value, long size);

  static native long syscall(long number, long a, long b, long c, long d, long e);

  static native int sigfillset(Pointer signals);

  static native int posixSpawn(
      int[] pid, byte[] program, Pointer actions, Pointer terms, Pointer words, Pointer variables);

  static native int posixSpawnFileActionsInit(Pointer actions);

  static native int posixSpawnFileActionsAdddup2(Pointer actions, int from, int to);

  static native int posixSpawnFileActionsAddclose(Pointer actions, int descriptor);

  static native int posixSpawnFileActionsDestroy(Pointer actions);

  static native int posixSpawnattrInit(Pointer terms);

  static native int posixSpawnattrSetflags(Pointer terms, short flags);

  static native int posixSpawnattrSetsigdefault(Pointer terms, Pointer signals);
}
