package csgrid.cloud.sga.slurm.tracking;

/**
 * What the SGA asks of Slurm for a job that exists. Each is a case of the shell's {@code steer}.
 */
public enum JobAction {
  CANCEL,
  WAKE_AND_CANCEL,
  HOLD,
  RELEASE,
  SUSPEND,
  RESUME,
  CONTINUE,
  /** For a job whose attempt belongs to another job, or is over. One that starts ends by itself. */
  DISCARD
}
