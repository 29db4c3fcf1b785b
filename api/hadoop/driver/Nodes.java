import java.io.IOException;
import java.util.*;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.yarn.api.records.*;
import org.apache.hadoop.yarn.server.api.protocolrecords.*;
import org.apache.hadoop.yarn.server.api.records.*;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.*;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** Plays the node managers. */
final class Nodes {
  static final class Node {
    NodeId id;
    Resource size;
    boolean healthy = true;
    int responseId;
    MasterKey containerKey;
    MasterKey nodeKey;
    final Map<ContainerId, Container> running = new LinkedHashMap<>();
  }

  final Map<String, Node> byName = new LinkedHashMap<>();
  SteppedResourceManager rm;

  Node named(Command c) {
    return Command.need(byName.get(c.text("node", null)), "node");
  }

  Node of(Container container) {
    return Command.need(byName.get(container.getNodeId().getHost()), "node");
  }

  void add(Command c) throws Exception {
    Node node = new Node();
    node.id = NodeId.newInstance(c.text("node", null), 8041);
    node.size = c.size();
    if (byName.putIfAbsent(node.id.getHost(), node) != null) {
      throw new IllegalArgumentException(node.id.getHost() + " has been added already");
    }
    NetUtils.addStaticResolution(node.id.getHost(), "127.0.0.1");
    Racks.OF_HOST.put(node.id.getHost(), c.text("rack", Racks.DEFAULT));
    try {
      if (c.has("label")) {
        relabel(c);
      }
      register(node, List.of());
    } catch (Exception refusal) {
      byName.remove(node.id.getHost());
      throw refusal;
    }
  }

  void register(Node node, List<NMContainerStatus> running) throws Exception {
    RegisterNodeManagerRequest request = Records.newRecord(RegisterNodeManagerRequest.class);
    request.setNodeId(node.id);
    request.setHttpPort(8042);
    request.setResource(node.size);
    request.setNMVersion(YarnVersionInfo.getVersion());
    request.setContainerStatuses(running);
    RegisterNodeManagerResponse response =
        context().getResourceTrackerService().registerNodeManager(request);
    if (response.getNodeAction() == NodeAction.SHUTDOWN) {
      throw new IllegalArgumentException(response.getDiagnosticsMessage());
    }
    node.responseId = 0;
    node.containerKey = response.getContainerTokenMasterKey();
    node.nodeKey = response.getNMTokenMasterKey();
  }

  /** What a node would tell the next RM of the containers that this one still knows. */
  List<NMContainerStatus> survivors(Node node) {
    List<NMContainerStatus> statuses = new ArrayList<>();
    node.running.keySet().removeIf(id -> rm.getResourceScheduler().getRMContainer(id) == null);
    for (ContainerId id : node.running.keySet()) {
      RMContainer known = rm.getResourceScheduler().getRMContainer(id);
      NMContainerStatus status = Records.newRecord(NMContainerStatus.class);
      status.setContainerId(id);
      status.setContainerState(ContainerState.RUNNING);
      status.setAllocatedResource(known.getContainer().getResource());
      status.setPriority(known.getContainer().getPriority());
      status.setDiagnostics("");
      Reflect.call(status, "setNodeLabelExpression",
          Reflect.<String>call(known, "getNodeLabelExpression"));
      statuses.add(status);
    }
    return statuses;
  }

  void relabel(Command c) throws IOException {
    String label = c.text("label", "");
    Set<String> labels = new HashSet<>(label.isEmpty() ? List.of() : List.of(label));
    context().getNodeLabelManager().replaceLabelsOnNode(new HashMap<>(Map.of(named(c).id, labels)));
  }

  void resize(Command c) {
    named(c).size = c.size();
    rm.post(new RMNodeResourceUpdateEvent(named(c).id, ResourceOption.newInstance(c.size(), -1)));
  }

  void remove(Command c) {
    rm.post(new RMNodeEvent(named(c).id, RMNodeEventType.EXPIRE));
    byName.remove(c.text("node", null));
  }

  void setHealth(Command c) throws Exception {
    named(c).healthy = c.flag("healthy", false);
    heartbeat(named(c), null);
  }

  /** The node shrinks to what it runs at each heartbeat, until `remove_node` ends it. */
  void decommission(Command c) throws Exception {
    NodeId id = named(c).id;
    Class<?> timed = Reflect.find(RMNodeEvent.class.getPackageName() + ".RMNodeDecommissioningEvent");
    rm.post(timed == null ? new RMNodeEvent(id, RMNodeEventType.valueOf("GRACEFUL_DECOMMISSION"))
        : (RMNodeEvent) Reflect.create(timed, id, 86400));
  }

  /** A node reports as complete the container that exited and those that the RM has ended. */
  void heartbeat(Node node, ContainerId exited) throws Exception {
    List<ContainerStatus> statuses = new ArrayList<>();
    for (ContainerId id : List.copyOf(node.running.keySet())) {
      boolean ended = rm.getResourceScheduler().getRMContainer(id) == null;
      boolean complete = ended || id.equals(exited);
      statuses.add(ContainerStatus.newInstance(id,
          complete ? ContainerState.COMPLETE : ContainerState.RUNNING, "", ended ? -106 : 0));
      if (complete) {
        node.running.remove(id);
      }
    }
    NodeStatus status = Records.newRecord(NodeStatus.class);
    status.setNodeId(node.id);
    status.setResponseId(node.responseId);
    status.setContainersStatuses(statuses);
    status.setNodeHealthStatus(NodeHealthStatus.newInstance(node.healthy, "", 1));
    Class<?> utilization = Reflect.find("org.apache.hadoop.yarn.api.records.ResourceUtilization");
    if (utilization != null) {
      Object idle = Reflect.call(utilization, "newInstance", 0, 0, 0f);
      Reflect.call(status, "setNodeUtilization", idle);
      Reflect.call(status, "setContainersUtilization", idle);
    }
    NodeHeartbeatRequest request = Records.newRecord(NodeHeartbeatRequest.class);
    request.setNodeStatus(status);
    request.setLastKnownContainerTokenMasterKey(node.containerKey);
    request.setLastKnownNMTokenMasterKey(node.nodeKey);
    node.responseId = context().getResourceTrackerService().nodeHeartbeat(request).getResponseId();
  }

  private RMContext context() {
    return rm.getRMContext();
  }
}
