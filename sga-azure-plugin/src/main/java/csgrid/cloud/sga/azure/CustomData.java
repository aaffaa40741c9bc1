package csgrid.cloud.sga.azure;

/** What a new machine is told. Any process on it may read that, so it holds no secret. */
interface CustomData {
  String of(String machine);
}
