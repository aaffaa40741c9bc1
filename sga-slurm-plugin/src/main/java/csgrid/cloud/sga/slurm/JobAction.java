package csgrid.cloud.sga.slurm;

import csgrid.cloud.ssh.ShellWords;

/** What the SGA asks of Slurm for a job that exists. */
enum JobAction {
  /** A plain hold by an operator could be released only by one. */
  HOLD("slurm scontrol uhold ID"),
  RELEASE("slurm scontrol release ID"),
  SUSPEND("suspend_job ID"),
  RESUME("slurm scontrol resume ID"),
  CONTINUE("slurm scancel --full --signal=CONT ID"),
  CANCEL("slurm scancel ID"),
  /** Slurm gives a suspended job no time to end. */
  WAKE_AND_CANCEL("slurm scontrol resume ID && sleep 0.5; slurm scancel ID"),
  /** For a job whose attempt belongs to another job, or is over. One that starts ends by itself. */
  DISCARD("slurm scancel --state=PENDING ID");

  private final String script;

  JobAction(String script) {
    this.script = script;
  }

  String script(String jobId) {
    return script.replace("ID", ShellWords.quote(jobId));
  }
}
