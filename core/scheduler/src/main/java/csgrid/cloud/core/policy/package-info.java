/** What a policy sees of a pool and its past, and the plan with which it answers. */
package csgrid.cloud.core.policy;
