import java.util.*;
import java.util.concurrent.Callable;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.resourcemanager.ClusterMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.*;

/** Hands each command to whoever plays it, and plays the administrator itself. */
final class Cluster {
  final Set<String> partitions = new TreeSet<>(Collections.singleton(""));
  final Nodes nodes = new Nodes();
  final Apps apps = new Apps(nodes);
  SteppedResourceManager rm;
  private final Callable<SteppedResourceManager> starter;

  Cluster(Callable<SteppedResourceManager> starter) throws Exception {
    this.starter = starter;
    rm = nodes.rm = apps.rm = starter.call();
  }

  List<NodeId> nodeIds() {
    List<NodeId> ids = new ArrayList<>();
    nodes.byName.values().forEach(node -> ids.add(node.id));
    return ids;
  }

  void run(Command c) throws Exception {
    switch (c.text("do", "")) {
      case "add_label": addLabel(c); break;
      case "add_node": nodes.add(c); break;
      case "relabel": nodes.relabel(c); break;
      case "resize_node": nodes.resize(c); break;
      case "remove_node": nodes.remove(c); break;
      case "set_health": nodes.setHealth(c); break;
      case "decommission": nodes.decommission(c); break;
      case "heartbeat": heartbeat(c); break;
      case "submit": apps.submit(c); break;
      case "ask": apps.ask(c); break;
      case "blacklist": apps.blacklist(c); break;
      case "release": apps.release(c); break;
      case "resize_container": apps.resizeContainer(c); break;
      case "complete": complete(apps.container(c)); break;
      case "preempt": preempt(c); break;
      case "move": apps.move(c); break;
      case "finish": apps.finish(c); break;
      case "kill": apps.kill(c); break;
      case "manage_queues": manageQueues(); break;
      case "restart": restart(); break;
      default: throw new IllegalArgumentException("unknown command");
    }
  }

  void settle() throws Exception {
    rm.drain();
    if (rm.getResourceScheduler().getClass().getSimpleName().equals("FairScheduler")) {
      Reflect.call(rm.getResourceScheduler(), "update");
    }
    apps.settle();
  }

  private void heartbeat(Command c) throws Exception {
    for (Nodes.Node node : c.has("node") ? List.of(nodes.named(c)) : nodes.byName.values()) {
      nodes.heartbeat(node, null);
      settle();
    }
  }

  private void complete(Container container) throws Exception {
    nodes.heartbeat(nodes.of(container), container.getId());
  }

  private void addLabel(Command c) {
    String label = c.text("label", null);
    Class<?> type = Reflect.find("org.apache.hadoop.yarn.api.records.NodeLabel");
    Object added =
        type == null ? label : Reflect.call(type, "newInstance", label, c.flag("exclusive", true));
    Reflect.call(rm.getRMContext().getNodeLabelManager(), "addToCluserNodeLabels",
        new HashSet<>(List.of(added)));
    partitions.add(label);
  }

  private void preempt(Command c) {
    ResourceScheduler scheduler = rm.getResourceScheduler();
    if (c.has("node")) {
      SchedulerNode node = Reflect.call(scheduler, "getSchedulerNode", nodes.named(c).id);
      RMContainer reserved = Command.need(node.getReservedContainer(), "reservation");
      Reflect.call(scheduler, "killReservedContainer|dropContainerReservation", reserved);
    } else {
      RMContainer live = scheduler.getRMContainer(apps.container(c).getId());
      Reflect.call(scheduler, "markContainerForKillable|killContainer", live);
    }
  }

  private void manageQueues() throws ReflectiveOperationException {
    String name = ResourceScheduler.class.getPackageName() + ".capacity.QueueManagementDynamicEditPolicy";
    Class<?> policy = Command.need(Reflect.find(name), "policy in this release");
    Reflect.call(Reflect.create(policy, rm.getRMContext(), rm.getResourceScheduler()), "editSchedule");
  }

  /** A new RM recovers the apps from its store, and their containers from the nodes. */
  private void restart() throws Exception {
    if (!rm.getConfig().getBoolean("yarn.resourcemanager.recovery.enabled", false)) {
      throw new IllegalStateException("configure yarn.resourcemanager.recovery.enabled first");
    }
    Map<Nodes.Node, List<NMContainerStatus>> survivors = new LinkedHashMap<>();
    nodes.byName.values().forEach(node -> survivors.put(node, nodes.survivors(node)));
    rm.stop();
    QueueMetrics.clearQueueMetrics();
    Reflect.call(ClusterMetrics.class, "destroy");
    DefaultMetricsSystem.shutdown();
    rm = nodes.rm = apps.rm = starter.call();
    rm.drain();
    for (Map.Entry<Nodes.Node, List<NMContainerStatus>> entry : survivors.entrySet()) {
      nodes.register(entry.getKey(), entry.getValue());
      rm.drain();
    }
    apps.registerAgain();
  }
}
